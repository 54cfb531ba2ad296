//! The directives that choose a section. Mach-O's sections become their equals in ELF, which `macho` turns back.

use ::elf::is_named;
use object::elf::{self, SectionFlags, SectionType};

use super::Handled;
use crate::assembler::Assembler;
use crate::scan::{Parsed, Scanner, shown};
use crate::sections::{Identity, Traits};

const READ: u64 = elf::SHF_ALLOC.0;
const WRITE: u64 = READ | elf::SHF_WRITE.0;
const RUN: u64 = READ | elf::SHF_EXECINSTR.0;
const THREAD: u64 = WRITE | elf::SHF_TLS.0;

/// What a name implies, alone or before a dot.
const KNOWN: &[(&str, SectionType, u64)] = &[
    (".text", elf::SHT_PROGBITS, RUN),
    (".data", elf::SHT_PROGBITS, WRITE),
    (".bss", elf::SHT_NOBITS, WRITE),
    (".rodata", elf::SHT_PROGBITS, READ),
    (".tdata", elf::SHT_PROGBITS, THREAD),
    (".tbss", elf::SHT_NOBITS, THREAD),
    (".init", elf::SHT_PROGBITS, RUN),
    (".fini", elf::SHT_PROGBITS, RUN),
    (".init_array", elf::SHT_INIT_ARRAY, WRITE),
    (".fini_array", elf::SHT_FINI_ARRAY, WRITE),
    (".preinit_array", elf::SHT_PREINIT_ARRAY, WRITE),
    (".eh_frame", elf::SHT_PROGBITS, READ),
    (".note.GNU-stack", elf::SHT_PROGBITS, 0),
    (".note", elf::SHT_NOTE, 0),
];

/// Mach-O's segment and section, the directive that stands for them, and the name in ELF.
const MACHO: &[(&str, &str, &str)] = &[
    ("__TEXT,__text", "", ".text"),
    ("__TEXT,__StaticInit", "", ".text"),
    ("__TEXT,__const", "const", ".rodata"),
    ("__TEXT,__cstring", "cstring", ".rodata.cstring"),
    ("__TEXT,__literal4", "literal4", ".rodata.literal4"),
    ("__TEXT,__literal8", "literal8", ".rodata.literal8"),
    ("__TEXT,__literal16", "literal16", ".rodata.literal16"),
    ("__DATA,__data", "static_data", ".data"),
    ("__DATA,__const", "const_data", ".data.rel.ro"),
    ("__DATA,__bss", "", ".bss"),
    ("__DATA,__common", "", ".bss"),
    ("__DATA,__mod_init_func", "mod_init_func", ".init_array"),
    ("__DATA,__mod_term_func", "mod_term_func", ".fini_array"),
    ("__DATA,__thread_data", "tdata", ".tdata"),
    ("__DATA,__thread_bss", "", ".tbss"),
];

/// What stands for a section of ELF's behind Mach-O's `.section`.
pub fn macho_section_of(name: &[u8]) -> String {
    let known = MACHO.iter().rev().filter(|it| is_named(name, it.2)).max_by_key(|it| it.2.len());
    known.map_or_else(|| String::from_utf8_lossy(name).into(), |it| it.0.into())
}

fn implied(name: &[u8]) -> Traits {
    let (_, kind, flags) =
        KNOWN.iter().copied().find(|it| is_named(name, it.0)).unwrap_or(("", elf::SHT_PROGBITS, 0));
    Traits { kind, flags: SectionFlags(flags), entry_size: 0 }
}

fn flags_of(letters: &[u8]) -> Parsed<SectionFlags> {
    letters.iter().try_fold(SectionFlags(0), |flags, letter| {
        Ok(flags
            | match letter {
                b'a' => elf::SHF_ALLOC,
                b'w' => elf::SHF_WRITE,
                b'x' => elf::SHF_EXECINSTR,
                b'e' => elf::SHF_EXCLUDE,
                b'M' => elf::SHF_MERGE,
                b'S' => elf::SHF_STRINGS,
                b'G' => elf::SHF_GROUP,
                b'T' => elf::SHF_TLS,
                b'o' => elf::SHF_LINK_ORDER,
                b'R' => elf::SHF_GNU_RETAIN,
                b'?' => SectionFlags(0),
                _ => return Err(format!("the section flag {} is not supported", shown(&[*letter]))),
            })
    })
}

/// A type of section or symbol, behind `@` or `%`, or in quotes.
pub(super) fn type_name(text: &mut Scanner) -> Parsed<Vec<u8>> {
    _ = text.eat(b'@') || text.eat(b'%');
    Ok(text.symbol_name()?.into())
}

fn kind_of(name: &[u8]) -> Parsed<SectionType> {
    Ok(match name {
        b"progbits" | b"unwind" => elf::SHT_PROGBITS,
        b"nobits" => elf::SHT_NOBITS,
        b"note" => elf::SHT_NOTE,
        b"init_array" => elf::SHT_INIT_ARRAY,
        b"fini_array" => elf::SHT_FINI_ARRAY,
        b"preinit_array" => elf::SHT_PREINIT_ARRAY,
        _ => return Err(format!("the section type {} is not supported", shown(name))),
    })
}

fn section_name(text: &mut Scanner) -> Parsed<Vec<u8>> {
    let is_quoted = text.peek() == b'"';
    let name =
        if is_quoted { text.string()? } else { text.take_while(|byte| byte > b' ' && byte != b',').into() };
    if name.is_empty() || name.contains(&0) { Err(text.expected("the name of a section")) } else { Ok(name) }
}

impl Assembler<'_> {
    pub(super) fn section_directive(&mut self, name: &str, text: &mut Scanner) -> Handled {
        let (current, previous) = (self.sections.current, self.sections.previous);
        Some(match name {
            "text" | "data" | "bss" => {
                self.subsection_number(text).map(|it| self.enter_named(format!(".{name}").as_bytes(), it))
            }
            "section" | "pushsection" => {
                self.sections.pushed.extend((name == "pushsection").then_some((current, previous)));
                if self.is_macho() { self.macho_section(text) } else { self.elf_section(text) }
            }
            "subsection" => self.subsection_number(text).map(|number| {
                let section = self.sections.run().section;
                self.sections.enter(section, number);
            }),
            "previous" => {
                (self.sections.current, self.sections.previous) = (previous, current);
                Ok(())
            }
            "popsection" => {
                let popped =
                    self.sections.pushed.pop().ok_or_else(|| "`.popsection` has no `.pushsection`".into());
                popped.map(|runs| (self.sections.current, self.sections.previous) = runs)
            }
            _ => {
                let (.., equal) =
                    MACHO.iter().find(|it| self.is_macho() && it.1 == name && !name.is_empty())?;
                self.enter_named(equal.as_bytes(), 0);
                Ok(())
            }
        })
    }

    fn subsection_number(&mut self, text: &mut Scanner) -> Parsed<i64> {
        let number = if text.is_done() { 0 } else { self.number(text)? };
        if number < 0 { Err("a subsection's number is negative".into()) } else { Ok(number) }
    }

    pub fn enter_named(&mut self, name: &[u8], subsection: i64) {
        self.enter(Identity { name: name.into(), ..Identity::default() }, implied(name), subsection);
    }

    /// A section keeps the traits that it was first given.
    fn enter(&mut self, identity: Identity, traits: Traits, subsection: i64) {
        let section = self.sections.find(&identity).unwrap_or_else(|| self.sections.add(identity, traits));
        self.sections.enter(section, subsection);
    }

    fn elf_section(&mut self, text: &mut Scanner) -> Parsed {
        let mut identity = Identity { name: section_name(text)?, ..Identity::default() };
        let (mut traits, mut subsection, mut follows) = (implied(&identity.name), 0, None);
        let mut more = text.eat(b',');
        if more && text.peek() != b'"' {
            (subsection, more) = (self.subsection_number(text)?, text.eat(b','));
        }
        let letters = if more { text.string()? } else { Vec::new() };
        traits.flags |= flags_of(&letters)?;
        if text.eat(b',') {
            traits.kind = kind_of(&type_name(text)?)?;
        }
        if traits.flags.contains(elf::SHF_MERGE) {
            traits.entry_size =
                self.optional_number(text)?.ok_or("a section with the flag `M` needs a size")? as u64;
        }
        if traits.flags.contains(elf::SHF_LINK_ORDER) {
            text.expect(b',')?;
            follows = Some(self.symbols.named(&text.symbol_name()?));
        }
        if traits.flags.contains(elf::SHF_GROUP) {
            text.expect(b',')?;
            identity.group = Some(section_name(text)?);
            if !(text.eat(b',') && text.eat_word("comdat")) {
                return Err("a group that is not `comdat` is not supported".into());
            }
        } else if letters.contains(&b'?') {
            identity.group = self.sections.section().identity.group.clone();
        }
        if text.eat(b',') && text.eat_word("unique") {
            identity.unique = self.optional_number(text)?;
        }
        self.enter(identity, traits, subsection);
        self.sections.section().follows = self.sections.section().follows.or(follows);
        Ok(())
    }

    pub(super) fn macho_section(&mut self, text: &mut Scanner) -> Parsed {
        self.enter_macho(text)?;
        text.take_rest();
        Ok(())
    }

    pub(super) fn enter_macho(&mut self, text: &mut Scanner) -> Parsed {
        let segment = section_name(text)?;
        text.expect(b',')?;
        let name = [&segment[..], b",", &section_name(text)?].concat();
        if let Some((.., equal)) = MACHO.iter().find(|it| it.0.as_bytes() == name) {
            self.enter_named(equal.as_bytes(), 0);
            return Ok(());
        }
        let is_code = memchr::memmem::find(text.rest, b"pure_instructions").is_some();
        let flags = match &segment[..] {
            b"__TEXT" if is_code => RUN,
            b"__TEXT" => READ,
            b"__DATA" if name != b"__DATA,__thread_vars" => WRITE,
            b"__DWARF" => 0,
            _ => return Err(format!("the section {} is not supported", shown(&name))),
        };
        let traits = Traits { flags: SectionFlags(flags), ..implied(b"") };
        self.enter(Identity { name, ..Identity::default() }, traits, 0);
        Ok(())
    }
}
