//! Reads a relocatable object, and checks everything that the linker relies on.
//!
//! Each section of code or data becomes a piece, loaded or not, and symbols keep their indices. The notes that the
//! linker writes itself are left out.

use std::borrow::Cow;

use link::aarch64::Subject;
use link::{Allowance, Declaration, Symbol, SymbolKind};
use link::{Binding, Error, MAX_ALIGN, MAX_SIZE, Object, Piece, Place, Reloc, RelocKind, Section};
use object::read::elf::{FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian as LE, SymbolIndex, elf};
use platform::Target;

use crate::compression::Expander;
use crate::declared::piece_for;
use crate::machine::Machine;
use crate::notes;

pub(crate) type Header = elf::FileHeader64<LE>;
type RawSection = elf::SectionHeader64<LE>;

/// What is wrong with an object.
pub(crate) struct Problem(pub String);

impl From<object::Error> for Problem {
    fn from(error: object::Error) -> Problem {
        Problem(format!("malformed object: {error}"))
    }
}

impl From<String> for Problem {
    fn from(reason: String) -> Problem {
        Problem(reason)
    }
}

impl Problem {
    fn within(self, what: &str, index: usize) -> Problem {
        Problem(format!("{what} {index}: {}", self.0))
    }
}

pub(crate) fn refuse<T>(reason: &str) -> Result<T, Problem> {
    Err(Problem(reason.into()))
}

/// How the names of sections start that are about one object, or that speak only to a linker.
const LEFT_OUT: [&str; 6] = [".comment", ".gnu.", ".gnu_debug", ".llvm", ".note.GNU-", ".zdebug"];
const MAX_UNLOADED_ALIGN: u32 = 16;
const LTO: &str = "objects for link-time optimization are not supported; compile without -flto";

pub(crate) fn read_object(name: String, bytes: &[u8]) -> Result<Object<'_>, Error> {
    match parse(bytes) {
        Ok(object) => Ok(Object { name, ..object }),
        Err(Problem(problem)) => Err(Error::new(format!("{name}: {problem}"))),
    }
}

fn parse(bytes: &[u8]) -> Result<Object<'_>, Problem> {
    let header = parse_header(bytes)?;
    let object = Object { target: target_of(header)?, ..Object::default() };
    let sections = header.sections(LE, bytes)?;
    let symbols = sections.symbols(LE, bytes, elf::SHT_SYMTAB)?;
    let (allowance, pieces) = (Allowance::for_file(bytes), Vec::new());
    let mut reader =
        Reader { bytes, allowance, expander: Expander::default(), sections, symbols, pieces, object };
    let has_contents = |raw: &&RawSection| raw.sh_type(LE) != elf::SHT_RELA;
    reader.object.pieces.reserve_exact(sections.iter().filter(has_contents).count());
    for (index, section) in sections.iter().enumerate() {
        let piece = reader.piece(section).map_err(|problem| problem.within("section", index))?;
        reader.pieces.push(piece.map(|piece| reader.object.add_piece(piece)));
    }
    reader.reserve();
    for (index, raw) in symbols.enumerate() {
        let symbol = reader.symbol(index, raw).map_err(|problem| problem.within("symbol", index.0))?;
        if symbol.name == b"__gnu_lto_slim" {
            return refuse(LTO);
        }
        reader.object.symbols.push(symbol);
    }
    for (index, section) in sections.iter().enumerate() {
        let result = reader.relocations(section).and_then(|()| reader.group(section));
        result.map_err(|problem| problem.within("section", index))?;
    }
    Ok(reader.object)
}

fn parse_header(bytes: &[u8]) -> Result<&Header, Problem> {
    match bytes {
        [0x7f, b'E', b'L', b'F', 2, 1, ..] => {}
        [0x7f, b'E', b'L', b'F', _, _, ..] => return refuse("not a 64-bit little-endian object"),
        [b'B', b'C', 0xc0, 0xde, ..] => return refuse(LTO),
        _ => return refuse("not an ELF object or an archive"),
    }
    let header = Header::parse(bytes)?;
    match header.e_type(LE) {
        elf::ET_REL => Ok(header),
        elf::ET_DYN => {
            refuse("a shared library or an executable; linking a shared library needs --libc=system")
        }
        elf::ET_EXEC => refuse("an executable, which cannot be linked"),
        _ => refuse("not a relocatable object"),
    }
}

pub(crate) fn target_of(header: &Header) -> Result<Target, Problem> {
    let number = header.e_machine(LE);
    let target =
        Target::LINUX.into_iter().map(Target::settled).find(|&target| Machine::of(target).number == number);
    let known = platform::SEED.map_or("x86-64 or AArch64", Target::architecture);
    target.ok_or_else(|| Problem(format!("an object for ELF machine {}, not {known}", number.0)))
}

struct Reader<'a> {
    bytes: &'a [u8],
    allowance: Allowance,
    expander: Expander,
    sections: SectionTable<'a, Header>,
    symbols: SymbolTable<'a, Header>,
    /// The piece of each section that has one.
    pieces: Vec<Option<u32>>,
    object: Object<'a>,
}

impl<'a> Reader<'a> {
    /// Makes room for all that the object will hold, even once the linker has cut its unwind table into records. Vectors
    /// that grow would touch twice the memory.
    fn reserve(&mut self) {
        const COMMON_RECORDS: usize = 2;
        let (mut relocs, mut records) = (0, 0);
        for raw in self.sections.iter() {
            let Ok(Some((entries, _))) = raw.rela(LE, self.bytes) else { continue };
            let Some(&Some(piece)) = self.pieces.get(raw.sh_info(LE) as usize) else { continue };
            if self.object.pieces[piece as usize].section == Section::Unwind {
                records = entries.len();
            }
            // Tables may overlap in a damaged file.
            relocs = (relocs + entries.len()).min(self.bytes.len() / size_of::<elf::Rela64<LE>>());
        }
        self.object.pieces.reserve_exact(records + COMMON_RECORDS);
        self.object.symbols.reserve_exact(self.symbols.len() + COMMON_RECORDS);
        self.object.relocs.reserve_exact(relocs + 2 * records);
    }

    fn name(&self, raw: &RawSection) -> Result<&'a [u8], Problem> {
        Ok(self.allowance.take(self.sections.section_name(LE, raw)?)?)
    }

    fn contents(&self, raw: &RawSection) -> Result<&'a [u8], Problem> {
        Ok(self.allowance.take(raw.data(LE, self.bytes)?)?)
    }

    fn piece(&mut self, raw: &RawSection) -> Result<Option<Piece<'a>>, Problem> {
        let (kind, flags) = (raw.sh_type(LE), raw.sh_flags(LE));
        if flags == elf::SHF_EXECINSTR && self.name(raw)? == b".note.GNU-stack" {
            self.object.wants_executable_stack = true;
        }
        if !flags.contains(elf::SHF_ALLOC) {
            let is_plain =
                matches!(kind, elf::SHT_PROGBITS | elf::SHT_NOTE) && !flags.contains(elf::SHF_EXCLUDE);
            return if is_plain { self.unloaded_piece(raw) } else { Ok(None) };
        }
        let name = self.name(raw)?;
        if name == notes::PROPERTIES.as_bytes() && self.object.target == Target::X86_64Linux {
            self.object.passed_checks |= notes::claimed_checks(self.contents(raw)?)?;
        }
        if [notes::PROPERTIES, notes::BUILD_ID].iter().any(|own| name == own.as_bytes()) {
            return Ok(None);
        }
        if flags.contains(elf::SHF_EXECINSTR | elf::SHF_WRITE) {
            return refuse("sections that are both writable and executable are not supported");
        }
        let declared =
            Declaration { name, kind: kind.0, flags: flags.0, entry_size: raw.sh_entsize(LE), follows: None };
        let bytes = Cow::Borrowed(self.contents(raw)?);
        Ok(Some(piece_for(declared, bytes, size(raw.sh_size(LE))?, alignment(raw.sh_addralign(LE))?)))
    }

    fn unloaded_piece(&mut self, raw: &RawSection) -> Result<Option<Piece<'a>>, Problem> {
        let (name, bytes) = (self.name(raw)?, self.contents(raw)?);
        if LEFT_OUT.iter().any(|start| name.starts_with(start.as_bytes())) {
            return Ok(None);
        }
        let is_compressed = raw.sh_flags(LE).contains(elf::SHF_COMPRESSED);
        let bytes =
            if is_compressed { Cow::Owned(self.expander.expand(bytes)?) } else { Cow::Borrowed(bytes) };
        let (size, align) = (
            bytes.len() as u64,
            if name.starts_with(b".debug_") {
                1
            } else {
                alignment(raw.sh_addralign(LE))?.min(MAX_UNLOADED_ALIGN)
            },
        );
        Ok(Some(Piece { named_section: Some(name), ..Piece::new(Section::Debug, bytes, size, align) }))
    }

    fn piece_at(&self, section: usize) -> Result<Option<u32>, Problem> {
        self.pieces.get(section).copied().ok_or_else(|| Problem(format!("there is no section {section}")))
    }

    fn symbol(&self, index: SymbolIndex, raw: &elf::Sym64<LE>) -> Result<Symbol<'a>, Problem> {
        let mut name = self.allowance.take(self.symbols.symbol_name(LE, raw)?)?;
        let kind = match raw.st_type() {
            elf::STT_FUNC => SymbolKind::Function,
            elf::STT_OBJECT | elf::STT_COMMON => SymbolKind::Variable,
            elf::STT_TLS => SymbolKind::ThreadLocal,
            elf::STT_GNU_IFUNC if raw.is_undefined(LE) => SymbolKind::Function,
            elf::STT_GNU_IFUNC => SymbolKind::Indirect,
            _ => SymbolKind::Other,
        };
        let mut binding = match raw.st_bind() {
            elf::STB_LOCAL => Binding::Local,
            elf::STB_WEAK | elf::STB_GNU_UNIQUE => Binding::Weak,
            _ => Binding::Global,
        };
        let value = raw.st_value(LE);
        let place = match self.symbols.symbol_section(LE, raw, index)? {
            Some(section) => {
                if raw.st_type() == elf::STT_SECTION {
                    name = self.name(self.sections.section(section)?)?;
                    binding = Binding::Local;
                }
                self.piece_at(section.0)?
                    .map_or(Place::Undefined, |piece| Place::Piece { piece, offset: value })
            }
            None if raw.is_common(LE) => Place::Common { align: alignment(value)? },
            None if raw.is_absolute(LE) || index.0 == 0 => Place::Absolute(value),
            None if raw.is_undefined(LE) => Place::Undefined,
            None => {
                return Err(Problem(format!("special section {:#x} is not supported", raw.st_shndx(LE).0)));
            }
        };
        let hidden = matches!(raw.st_visibility(), elf::STV_HIDDEN | elf::STV_INTERNAL);
        let protected = raw.st_visibility() == elf::STV_PROTECTED;
        Ok(Symbol { name, kind, binding, hidden, protected, place, size: size(raw.st_size(LE))? })
    }

    fn relocations(&mut self, raw: &RawSection) -> Result<(), Problem> {
        if !matches!(raw.sh_type(LE), elf::SHT_REL | elf::SHT_RELA | elf::SHT_CREL) {
            return Ok(());
        }
        let Some(piece) = self.piece_at(raw.sh_info(LE) as usize)? else { return Ok(()) };
        let Some((entries, _)) = raw.rela(LE, self.bytes)? else {
            return refuse("only relocations in the RELA format are supported");
        };
        let Object { pieces, symbols, relocs, target, .. } = &mut self.object;
        let piece = &mut pieces[piece as usize];
        if !piece.relocs.is_empty() {
            return refuse("a second table of relocations for one section");
        }
        let start = relocs.len() as u32;
        for (index, entry) in self.allowance.take(entries)?.iter().enumerate() {
            let reloc = relocation(entry, *target, piece.bytes.len(), symbols.len());
            // What only a debugger would miss is no reason to refuse a program.
            if piece.section == Section::Debug {
                relocs.extend(reloc.ok());
                continue;
            }
            relocs.push(reloc.map_err(|problem| problem.within("relocation", index))?);
        }
        piece.relocs = start..relocs.len() as u32;
        Ok(())
    }

    fn group(&mut self, raw: &RawSection) -> Result<(), Problem> {
        let Some((flags, members)) = raw.group(LE, self.bytes)? else { return Ok(()) };
        if !flags.contains(elf::GRP_COMDAT) {
            return Ok(());
        }
        let Some(signature) = self.object.symbols.get(raw.sh_info(LE) as usize) else {
            return refuse("the group is named by a symbol that does not exist");
        };
        let group = self.object.groups.len() as u32;
        self.object.groups.push(signature.name);
        for member in self.allowance.take(members)? {
            if let Some(piece) = self.piece_at(member.get(LE) as usize)? {
                self.object.pieces[piece as usize].group = Some(group);
            }
        }
        Ok(())
    }
}

fn size(size: u64) -> Result<u64, Problem> {
    if size > MAX_SIZE { Err(Problem(format!("the size {size} is too large"))) } else { Ok(size) }
}

fn alignment(align: u64) -> Result<u32, Problem> {
    match align.max(1) {
        align if align.is_power_of_two() && align <= MAX_ALIGN => Ok(align as u32),
        _ => Err(Problem(format!("the alignment {align} is not a power of two up to {MAX_ALIGN}"))),
    }
}

fn relocation(
    raw: &elf::Rela64<LE>,
    target: Target,
    piece_size: usize,
    symbol_count: usize,
) -> Result<Reloc, Problem> {
    let number = raw.r_type(LE, false);
    let Some(&(kind, _)) = Machine::of(target).relocations.iter().find(|&&(_, known)| known == number) else {
        return Err(Problem(format!("relocation type {} is not supported", number.0)));
    };
    // AArch64 adds the addend to the table's word, and each symbol has only one.
    if matches!(kind, RelocKind::Aarch64(Subject::GotEntry | Subject::TlsGotEntry, _))
        && raw.r_addend(LE) != 0
    {
        return refuse("an entry of the global offset table with an addend is not supported");
    }
    let (offset, symbol) = (raw.r_offset(LE), raw.r_sym(LE, false));
    if offset.saturating_add(kind.width().into()) > (piece_size as u64).min(i32::MAX as u64) {
        return Err(Problem(format!("the offset {offset} is outside its section")));
    }
    if symbol as usize >= symbol_count {
        return Err(Problem(format!("there is no symbol {symbol}")));
    }
    Ok(Reloc { offset: offset as u32, symbol, kind, addend: raw.r_addend(LE) })
}
