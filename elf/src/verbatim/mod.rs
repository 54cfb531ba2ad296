//! An ELF file as it stands, for the tools that must pass on what they do not understand: `ld -r`, `strip`, `nm`
//! and the index of `ar`.
//!
//! Sections and symbols keep their indices. The tables that only describe the others, such as those of symbols and
//! relocations, are taken apart on reading and made afresh on writing.

mod combine;
mod listing;
mod strip;
mod write;

use std::borrow::Cow;

pub use combine::combine;
use link::{Allowance, Binding, Claim, Error, Linkable};
pub use listing::{Listed, list_symbols};
use object::read::elf::{FileHeader as _, ProgramHeader as _, SectionHeader as _, SectionTable};
use object::write::elf::{FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use object::{LittleEndian as LE, elf};
use platform::Target;
pub use strip::{Removal, Stripping, strip};

use crate::read::{Header, Problem, refuse, target_of};

/// LLVM's tables of significant addresses and of call counts. They hold symbols' indices, and only tune a link.
const HINTS: [u32; 2] = [0x6fff_4c03, 0x6fff_4c09];

#[derive(Default)]
pub struct Verbatim<'a> {
    name: String,
    target: Target,
    header: FileHeader,
    layout: FileHeaderLayout,
    /// The start of a linked file, as far as the loader reads it. An object has none.
    loaded: &'a [u8],
    sections: Vec<Section<'a>>,
    symbols: Vec<Symbol<'a>>,
    groups: Vec<Group>,
}

#[derive(Clone, Default)]
struct Section<'a> {
    name: &'a [u8],
    header: SectionHeader,
    bytes: Cow<'a, [u8]>,
    relocs: Vec<Rel>,
    group: Option<usize>,
    is_kept: bool,
}

#[derive(Clone)]
struct Symbol<'a> {
    name: &'a [u8],
    entry: Sym,
    is_kept: bool,
}

#[derive(Clone, Copy)]
struct Group {
    flags: u32,
    /// The symbol that names it.
    signature: u32,
}

impl Section<'_> {
    fn has(&self, flag: elf::SectionFlags) -> bool {
        self.header.sh_flags.contains(flag)
    }

    fn is_debug(&self) -> bool {
        let starts = [&b".debug"[..], b".zdebug", b".gnu.debuglto_", b".stab", b".gdb_index"];
        !self.has(elf::SHF_ALLOC) && starts.iter().any(|start| self.name.starts_with(start))
    }
}

impl Symbol<'_> {
    fn binding(&self) -> Binding {
        match self.entry.st_info.st_bind() {
            elf::STB_LOCAL => Binding::Local,
            elf::STB_WEAK | elf::STB_GNU_UNIQUE => Binding::Weak,
            _ => Binding::Global,
        }
    }

    fn is(&self, kind: elf::SymbolType) -> bool {
        self.entry.st_info.st_type() == kind
    }

    fn is_defined(&self) -> bool {
        self.entry.section.is_some() || self.entry.st_shndx != elf::SHN_UNDEF
    }

    fn is_common(&self) -> bool {
        self.entry.st_shndx == elf::SHN_COMMON
    }
}

impl<'a> Linkable<'a> for Verbatim<'a> {
    fn symbol_count(&self) -> usize {
        self.symbols.len()
    }

    fn claim(&self, symbol: u32) -> Option<(&'a [u8], Claim)> {
        let symbol = &self.symbols[symbol as usize];
        let claim = Claim::of(symbol.binding(), symbol.is_defined())?;
        Some((symbol.name, if symbol.is_common() { Claim::Common } else { claim }))
    }

    fn file_of(&self, _: u32) -> &str {
        &self.name
    }
}

impl<'a> Verbatim<'a> {
    /// `name` is the file as messages should name it.
    pub fn read(name: String, bytes: &'a [u8]) -> Result<Verbatim<'a>, Error> {
        Verbatim::read_with(name, bytes, elf::SHT_SYMTAB)
    }

    /// `table` is the type of the section whose symbols are read.
    fn read_with(name: String, bytes: &'a [u8], table: elf::SectionType) -> Result<Verbatim<'a>, Error> {
        match parse(bytes, table) {
            Ok(file) => Ok(Verbatim { name, ..file }),
            Err(Problem(problem)) => Err(Error::new(format!("{name}: {problem}"))),
        }
    }

    fn is_object(&self) -> bool {
        self.header.e_type == elf::ET_REL
    }

    fn section_of(&self, symbol: &Symbol<'_>) -> Option<&Section<'a>> {
        symbol.entry.section.map(|index| &self.sections[index as usize])
    }

    fn section_mut(&mut self, index: u32) -> Result<&mut Section<'a>, Problem> {
        self.sections.get_mut(index as usize).ok_or_else(|| Problem(format!("there is no section {index}")))
    }

    fn check_symbol(&self, index: u32) -> Result<(), Problem> {
        if (index as usize) < self.symbols.len() {
            Ok(())
        } else {
            refuse(&format!("there is no symbol {index}"))
        }
    }

    fn read_symbols(
        &mut self,
        sections: &SectionTable<'a, Header>,
        bytes: &'a [u8],
        table: elf::SectionType,
        allowance: &Allowance,
    ) -> Result<(), Problem> {
        let symbols = sections.symbols(LE, bytes, table)?;
        for (index, raw) in symbols.enumerate() {
            let section = symbols.symbol_section(LE, raw, index)?.map(|section| section.0 as u32);
            section.map(|section| self.section_mut(section)).transpose()?;
            let name = allowance.take(symbols.symbol_name(LE, raw)?)?;
            self.symbols.push(Symbol { name, entry: Sym::from_raw(LE, raw, section), is_kept: index.0 != 0 });
        }
        if !symbols.is_empty() {
            self.section_mut(symbols.string_section().0 as u32)?.is_kept = false;
        }
        Ok(())
    }

    /// Hands a section's relocations or its group to the sections that they are about.
    fn take_apart(&mut self, raw: &elf::SectionHeader64<LE>, bytes: &'a [u8]) -> Result<(), Problem> {
        if let Some((flags, members)) = raw.group(LE, bytes)? {
            self.check_symbol(raw.sh_info(LE))?;
            for member in members {
                self.section_mut(member.get(LE))?.group = Some(self.groups.len());
            }
            self.groups.push(Group { flags: flags.0, signature: raw.sh_info(LE) });
        } else if let Some((entries, _)) = raw.rela(LE, bytes)? {
            let relocs: Vec<_> = entries.iter().map(|entry| Rel::from_rela(LE, entry, false)).collect();
            relocs.iter().try_for_each(|reloc| self.check_symbol(reloc.r_sym))?;
            self.section_mut(raw.sh_info(LE))?.relocs.extend(relocs);
        } else if matches!(raw.sh_type(LE), elf::SHT_REL | elf::SHT_CREL)
            && self.section_mut(raw.sh_info(LE))?.is_kept
        {
            return refuse("only relocations in the RELA format are supported");
        }
        Ok(())
    }
}

fn parse(bytes: &[u8], table: elf::SectionType) -> Result<Verbatim<'_>, Problem> {
    if !crate::is_elf(bytes) {
        return refuse("not an ELF file");
    } else if !matches!(bytes.get(4..6), Some([2, 1])) {
        return refuse("not a 64-bit little-endian file");
    }
    let header = Header::parse(bytes)?;
    let (sections, allowance) = (header.sections(LE, bytes)?, Allowance::for_file(bytes));
    let mut file = Verbatim {
        target: target_of(header)?,
        header: FileHeader::from_raw(LE, header),
        layout: FileHeaderLayout::from_raw(LE, header, bytes)?,
        ..Verbatim::default()
    };
    for (index, raw) in sections.enumerate() {
        let is_loaded = raw.sh_flags(LE).contains(elf::SHF_ALLOC);
        let is_table = match raw.sh_type(LE) {
            elf::SHT_NULL | elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX | elf::SHT_GROUP => true,
            elf::SHT_RELA | elf::SHT_REL | elf::SHT_CREL => !is_loaded || file.is_object(),
            kind => HINTS.contains(&kind.0) || index.0 == file.layout.shstrtab_index as usize,
        };
        file.sections.push(Section {
            name: allowance.take(sections.section_name(LE, raw)?)?,
            header: SectionHeader::from_raw(LE, raw),
            bytes: Cow::Borrowed(if index.0 == 0 { &[] } else { allowance.take(raw.data(LE, bytes)?)? }),
            is_kept: !is_table,
            ..Section::default()
        });
    }
    file.read_symbols(&sections, bytes, table, &allowance)?;
    if !file.is_object() {
        file.loaded = loaded_part(header, bytes, &file.sections)?;
    } else if table == elf::SHT_SYMTAB {
        sections.iter().try_for_each(|raw| file.take_apart(raw, bytes))?;
    }
    Ok(file)
}

fn loaded_part<'a>(header: &Header, bytes: &'a [u8], sections: &[Section<'_>]) -> Result<&'a [u8], Problem> {
    let segments = header.program_headers(LE, bytes)?;
    let loaded = sections.iter().filter(|section| section.has(elf::SHF_ALLOC));
    let ranges = (segments.iter().map(|segment| segment.file_range(LE)))
        .chain(loaded.map(|section| (section.header.sh_offset, section.bytes.len() as u64)))
        .chain([(header.e_phoff(LE), size_of_val(segments) as u64), (0, size_of::<Header>() as u64)]);
    let ends = ranges.filter(|&(_, size)| size > 0).map(|(start, size)| start.saturating_add(size));
    let part = ends.max().and_then(|end| bytes.get(..usize::try_from(end).ok()?));
    part.ok_or_else(|| Problem("a segment lies outside the file".into()))
}
