//! Reads a relocatable object, and checks everything that the linker relies on.
//!
//! Where the object allows it, each section is cut into pieces at its symbols. Symbols keep their indices.
//! Debug information and unwind tables are left out.

use std::borrow::Cow;
use std::ops::Range;

use link::{
    Allowance, Archive, Binding, Error, MAX_ALIGN, MAX_SIZE, Object, Piece, Place, Section, Symbol,
    SymbolKind,
};
use object::read::macho::{MachHeader, Nlist, Section as _, Segment, SymbolTable};
use object::{LittleEndian as LE, macho};
use platform::Target;

use crate::commands::processor;

type Header = macho::MachHeader64<LE>;
type RawSection = macho::Section64<LE>;
type RawSymbol = macho::Nlist64<LE>;

/// What is wrong with an object.
pub(crate) type Problem = String;

fn malformed(error: object::Error) -> Problem {
    format!("malformed object: {error}")
}

/// Whether a file starts as a 64-bit Mach-O file does.
pub fn is_macho(bytes: &[u8]) -> bool {
    bytes.starts_with(&macho::MH_MAGIC_64.to_le_bytes())
}

/// `name` is the file as messages should name it.
pub fn read_object(name: String, bytes: &[u8]) -> Result<Object<'_>, Error> {
    match parse(bytes) {
        Ok(object) => Ok(Object { name, ..object }),
        Err(problem) => Err(Error::new(format!("{name}: {problem}"))),
    }
}

/// If an archive holds Mach-O objects, has them read as such, and indexes them if nothing has.
pub fn adopt_archive(mut archive: Archive<'_>) -> Result<Archive<'_>, Error> {
    if !archive.members.iter().any(|member| is_macho(member.bytes)) {
        return Ok(archive);
    }
    archive.read = read_object;
    archive.index.iter_mut().for_each(|(name, _)| *name = c_name(name));
    archive.indexed(is_macho)
}

fn c_name(label: &[u8]) -> &[u8] {
    label.strip_prefix(b"_").unwrap_or(label)
}

fn parse(bytes: &[u8]) -> Result<Object<'_>, Problem> {
    if !is_macho(bytes) {
        return Err("not a 64-bit Mach-O object".into());
    }
    let header = Header::parse(bytes, 0).map_err(malformed)?;
    if header.filetype(LE) != macho::MH_OBJECT {
        return Err("a library or an executable; only objects and archives can be linked".into());
    }
    let target = Target::MACOS.into_iter().find(|&target| processor(target).0 == header.cputype(LE));
    let target = target.ok_or("an object for neither x86-64 nor arm64")?;
    if target == Target::Aarch64Macos && header.cpusubtype(LE).id() == macho::CPU_SUBTYPE_ARM64E {
        return Err("objects for arm64e are not supported".into());
    }
    let (sections, symbols) = tables(header, bytes).map_err(malformed)?;
    let (object, allowance) = (Object { target, ..Object::default() }, Allowance::for_file(bytes));
    let mut reader = Reader { object, allowance, sections: Vec::new(), starts: Vec::new() };
    let may_cut = header.flags(LE).contains(macho::MH_SUBSECTIONS_VIA_SYMBOLS);
    let within = |what: &'static str, index: usize| move |problem| format!("{what} {index}: {problem}");
    for (index, (raw, cuts)) in sections.iter().zip(cuts(&symbols, sections.len())).enumerate() {
        reader
            .add_section(raw, bytes, if may_cut { &cuts } else { &[] })
            .map_err(within("section", index))?;
    }
    for (index, raw) in symbols.iter().enumerate() {
        let name = reader.allowance.take(symbols.symbol_name(LE, raw).map_err(malformed)?)?;
        reader.add_symbol(name, raw).map_err(within("symbol", index))?;
    }
    for (index, raw) in sections.iter().enumerate() {
        let records = reader.allowance.take(raw.relocations(LE, bytes).map_err(malformed)?)?;
        reader.add_relocations(index, records, symbols.len()).map_err(within("section", index))?;
    }
    Ok(reader.object)
}

fn tables<'a>(
    header: &Header,
    bytes: &'a [u8],
) -> object::Result<(Vec<&'a RawSection>, SymbolTable<'a, Header>)> {
    let (mut sections, mut symbols) = (Vec::new(), SymbolTable::default());
    let mut commands = header.load_commands(LE, bytes, 0)?;
    while let Some(command) = commands.next()? {
        if let Some((segment, data)) = command.segment_64()? {
            sections.extend(segment.sections(LE, data)?);
        } else if let Some(table) = command.symtab()? {
            symbols = table.symbols(LE, bytes)?;
        }
    }
    Ok((sections, symbols))
}

/// The index of the section in which a symbol is defined.
fn section_of(raw: &RawSymbol) -> Option<usize> {
    (!raw.is_stab() && raw.n_type().typ() == macho::N_SECT).then(|| usize::from(raw.n_sect()).wrapping_sub(1))
}

fn is_marked(raw: &RawSymbol, mark: macho::SymbolDesc) -> bool {
    raw.n_desc(LE).0 & mark.0 != 0
}

/// For each section, the addresses at which its symbols start pieces.
fn cuts(symbols: &SymbolTable<'_, Header>, section_count: usize) -> Vec<Vec<u64>> {
    let mut cuts = vec![Vec::new(); section_count];
    for raw in symbols.iter().filter(|raw| !is_marked(raw, macho::N_ALT_ENTRY)) {
        if let Some(list) = section_of(raw).and_then(|index| cuts.get_mut(index)) {
            list.push(raw.n_value(LE));
        }
    }
    cuts
}

fn classify(raw: &RawSection) -> Result<Option<Section>, Problem> {
    let has = |flag: macho::SectionFlags| raw.flags(LE).0 & flag.0 != 0;
    let (segment, name) = (raw.segment_name(), raw.name());
    if has(macho::S_ATTR_DEBUG)
        || matches!(segment, b"__LD" | b"__LLVM" | b"__DWARF")
        || matches!(name, b"__eh_frame" | b"__gcc_except_tab" | b"__llvm_addrsig")
    {
        return Ok(None);
    }
    Ok(Some(match raw.section_type(LE) {
        macho::S_ZEROFILL => Section::Zero,
        macho::S_MOD_INIT_FUNC_POINTERS => Section::InitArray,
        macho::S_MOD_TERM_FUNC_POINTERS => Section::FiniArray,
        macho::S_THREAD_LOCAL_VARIABLES => Section::TlsDescriptors,
        macho::S_THREAD_LOCAL_REGULAR => Section::TlsData,
        macho::S_THREAD_LOCAL_ZEROFILL => Section::TlsZero,
        macho::S_CSTRING_LITERALS
        | macho::S_4BYTE_LITERALS
        | macho::S_8BYTE_LITERALS
        | macho::S_16BYTE_LITERALS => Section::ReadOnly,
        macho::S_REGULAR | macho::S_COALESCED => match (segment, name) {
            _ if has(macho::S_ATTR_PURE_INSTRUCTIONS) || has(macho::S_ATTR_SOME_INSTRUCTIONS) => {
                Section::Text
            }
            (b"__TEXT", _) => Section::ReadOnly,
            (b"__DATA_CONST", _) | (_, b"__const") => Section::Relocated,
            _ => Section::Data,
        },
        kind => {
            return Err(format!(
                "`{}` has the type {:#x}, which is not supported",
                name.escape_ascii(),
                kind.0
            ));
        }
    }))
}

pub(crate) struct InputSection {
    pub address: u64,
    /// None, if the section is left out.
    pub pieces: Range<usize>,
}

pub(crate) struct Reader<'a> {
    pub object: Object<'a>,
    allowance: Allowance,
    pub sections: Vec<InputSection>,
    /// The address of each piece.
    pub starts: Vec<u64>,
}

impl<'a> Reader<'a> {
    fn add_section(&mut self, raw: &'a RawSection, file: &'a [u8], cuts: &[u64]) -> Result<(), Problem> {
        let (address, size, first) = (raw.addr(LE), raw.size(LE), self.starts.len());
        if let Some(section) = classify(raw)? {
            if address.max(size) > MAX_SIZE || raw.align(LE) > MAX_ALIGN.ilog2() {
                return Err("its address, size or alignment is too large".into());
            }
            let in_file =
                usize::try_from(size).ok().and_then(|size| file.get(raw.offset(LE) as usize..)?.get(..size));
            let bytes = if section.is_zero() { &[] } else { in_file.ok_or("it lies outside the file")? };
            self.allowance.take(bytes)?;
            let inner = cuts.iter().map(|cut| cut.wrapping_sub(address)).filter(|&offset| offset < size);
            let mut offsets: Vec<u64> = inner.chain([0]).collect();
            offsets.sort_unstable();
            offsets.dedup();
            // The descriptors' section claims no alignment, although it holds words.
            let least = if section == Section::TlsDescriptors { size_of::<u64>().ilog2() } else { 0 };
            for (&start, &end) in offsets.iter().zip(offsets[1..].iter().chain([&size])) {
                let bytes = bytes.get(start as usize..end as usize).unwrap_or_default();
                let align = 1 << raw.align(LE).min(start.trailing_zeros()).max(least);
                let mut piece = Piece::new(section, Cow::Borrowed(bytes), end - start, align);
                piece.retain |= raw.flags(LE).0 & macho::S_ATTR_NO_DEAD_STRIP.0 != 0;
                piece.named_section = Some(raw.name()).filter(|name| !name.starts_with(b"__"));
                self.object.add_piece(piece);
                self.starts.push(address + start);
            }
        }
        self.sections.push(InputSection { address, pieces: first..self.starts.len() });
        Ok(())
    }

    /// The piece of a section that is nearest to `address`, unless the section is left out.
    pub fn piece_at(&self, section: usize, address: u64) -> Result<Option<usize>, Problem> {
        let pieces = &self.sections.get(section).ok_or("it names a section that does not exist")?.pieces;
        let later = self.starts[pieces.clone()].partition_point(|&start| start <= address);
        Ok((!pieces.is_empty()).then(|| pieces.start + later.saturating_sub(1)))
    }

    fn add_symbol(&mut self, label: &'a [u8], raw: &RawSymbol) -> Result<(), Problem> {
        let (flags, value) = (raw.n_type(), raw.n_value(LE));
        let weak = if section_of(raw).is_some() { macho::N_WEAK_DEF } else { macho::N_WEAK_REF };
        let binding = match !raw.is_stab() && flags.is_ext() {
            false => Binding::Local,
            true if is_marked(raw, weak) => Binding::Weak,
            true => Binding::Global,
        };
        let blank = Symbol::new(c_name(label), SymbolKind::Other, binding, Place::Undefined);
        let mut symbol = Symbol { hidden: flags.is_pext(), ..blank };
        match section_of(raw) {
            Some(section) => self.define(&mut symbol, section, raw, label.starts_with(b"_"))?,
            None if raw.is_stab() => {}
            None if flags.typ() == macho::N_ABS => symbol.place = Place::Absolute(value),
            None if flags.typ() != macho::N_UNDF => return Err("indirect symbols are not supported".into()),
            None if value > MAX_SIZE => return Err("its size is too large".into()),
            None if value > 0 => {
                let align = 1 << raw.n_desc(LE).common_alignment().max(value.ilog2().min(4) as u8);
                symbol = Symbol {
                    kind: SymbolKind::Variable,
                    place: Place::Common { align },
                    size: value,
                    ..symbol
                };
            }
            None => {}
        }
        self.object.symbols.push(symbol);
        Ok(())
    }

    /// Mach-O records neither kinds nor sizes, so both come from the piece. An assembler's label has none.
    fn define(
        &mut self,
        symbol: &mut Symbol<'a>,
        section: usize,
        raw: &RawSymbol,
        is_named: bool,
    ) -> Result<(), Problem> {
        let Some(index) = self.piece_at(section, raw.n_value(LE))? else { return Ok(()) };
        let (offset, piece) =
            (raw.n_value(LE).wrapping_sub(self.starts[index]), &mut self.object.pieces[index]);
        symbol.size = piece.size.checked_sub(offset).ok_or("it lies outside its section")?;
        symbol.place = Place::Piece { piece: index as u32, offset };
        piece.retain |= is_marked(raw, macho::N_NO_DEAD_STRIP);
        symbol.kind = match piece.section {
            _ if !is_named => SymbolKind::Other,
            Section::Text => SymbolKind::Function,
            Section::TlsDescriptors => SymbolKind::ThreadLocal,
            _ => SymbolKind::Variable,
        };
        Ok(())
    }
}
