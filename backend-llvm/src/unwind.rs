//! Turns LLVM's unwind information into the table that `runtime/c/wasm/unwind/llvm.c` reads.
//!
//! Only lifted functions have any, and each keeps a frame pointer. So at every call its saved registers lie
//! at the same distances from that, and one row of the DWARF table says all that a throw needs. The landing
//! pads come from the function's language-specific data.

use std::borrow::Cow;

use gimli::{
    BaseAddresses, CfaRule, CieOrFde, EhFrame, EndianSlice, LittleEndian, Pointer, Reader, Register,
    RegisterRule, UnwindContext, UnwindSection,
};
use ir::Arch;
use link::{Binding, Piece, Place, Reloc, RelocKind, Section, Symbol, SymbolKind};
use object::{
    BinaryFormat, Object, ObjectSection, ObjectSymbol, RelocationKind, RelocationTarget, SymbolIndex,
};
use rustc_hash::FxHashMap;

const TABLE: &str = "__wasm_llvm_frames";
/// The size of `struct function`, and the length of its array.
const FUNCTION_BYTES: usize = 64;
const MAX_SAVED: usize = 18;

type Bytes<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a> = gimli::FrameDescriptionEntry<Bytes<'a>>;
type Failable<T> = Result<T, Box<dyn std::error::Error>>;

/// The DWARF numbers of the frame pointer, and of the registers in a `struct __wasm_frame`.
fn registers(arch: Arch) -> (Register, Vec<u16>) {
    match arch {
        Arch::X86_64 => (Register(6), vec![3, 12, 13, 14, 15]),
        _ => (Register(29), (19..=28).chain(72..=79).collect()),
    }
}

pub struct Function {
    /// In the linker's object.
    pub symbol: u32,
    pub size: u32,
    /// From the frame pointer to the caller's stack pointer, and to each saved register.
    pub offsets: Vec<i16>,
    /// The start, length and landing pad of each range of catching calls.
    pub sites: Vec<[u32; 3]>,
}

/// An object file in which every section has an address, as in Mach-O it has anyway.
struct File<'a> {
    file: object::File<'a>,
    /// By section number.
    addresses: FxHashMap<usize, u64>,
}

/// Those of `object`, which was read from `bytes`.
pub fn functions(bytes: &[u8], object: &link::Object) -> Result<Vec<Function>, String> {
    read(bytes, object).map_err(|problem| format!("cannot read LLVM's unwind information: {problem}"))
}

pub fn add_table(mut functions: Vec<Function>, object: &mut link::Object) {
    // The linker keeps an object's code in this order.
    functions.sort_by_key(|function| match object.symbols[function.symbol as usize].place {
        Place::Piece { piece, offset } => (piece, offset),
        _ => (0, 0),
    });
    let mut table = (functions.len() as u64).to_le_bytes().to_vec();
    let (first_reloc, mut sites) = (object.relocs.len() as u32, Vec::new());
    for function in &functions {
        let start = table.len();
        object.relocs.push(Reloc {
            offset: start as u32,
            symbol: function.symbol,
            kind: RelocKind::Abs64,
            addend: 0,
        });
        table.extend(0_u64.to_le_bytes());
        table.extend(
            [function.size, sites.len() as u32, function.sites.len() as u32].map(u32::to_le_bytes).concat(),
        );
        table.extend(function.offsets.iter().flat_map(|offset| offset.to_le_bytes()));
        table.resize(start + FUNCTION_BYTES, 0);
        sites.extend_from_slice(&function.sites);
    }
    table.extend(sites.as_flattened().iter().flat_map(|field| field.to_le_bytes()));
    let (size, relocs) = (table.len() as u64, first_reloc..object.relocs.len() as u32);
    let piece =
        object.add_piece(Piece { relocs, ..Piece::new(Section::Relocated, Cow::Owned(table), size, 8) });
    let symbol = Symbol::new(
        TABLE.as_bytes(),
        SymbolKind::Variable,
        Binding::Global,
        Place::Piece { piece, offset: 0 },
    );
    object.symbols.push(Symbol { hidden: true, ..symbol });
}

fn read(bytes: &[u8], object: &link::Object) -> Failable<Vec<Function>> {
    let file = File::new(bytes)?;
    let Some(section) = file.file.section_by_name(".eh_frame") else { return Ok(Vec::new()) };
    let (contents, starts) = (file.relocated(&section)?, file.functions(object)?);
    let mut frames = EhFrame::new(&contents, LittleEndian);
    frames.set_address_size(8);
    let bases = BaseAddresses::default().set_eh_frame(file.addresses[&section.index().0]);
    let (mut entries, mut functions) = (frames.entries(&bases), Vec::new());
    while let Some(entry) = entries.next()? {
        let CieOrFde::Fde(entry) = entry else { continue };
        let entry = entry.parse(EhFrame::cie_from_offset)?;
        // Without a frame a function makes no call.
        let Some(offsets) = frame_offsets(&entry, &frames, &bases, object.target.arch())? else { continue };
        let sites = match entry.lsda() {
            Some(Pointer::Direct(address)) => call_sites(file.bytes_at(address)?)?,
            _ => Vec::new(),
        };
        let symbol = *starts.get(&entry.initial_address()).ok_or("an entry is for no function")?;
        functions.push(Function { symbol, size: entry.len().try_into()?, offsets, sites });
    }
    Ok(functions)
}

/// From the row in which the frame is complete.
fn frame_offsets<'a>(
    entry: &Entry<'a>,
    frames: &EhFrame<Bytes<'a>>,
    bases: &BaseAddresses,
    arch: Arch,
) -> Failable<Option<Vec<i16>>> {
    let (frame_pointer, preserved) = registers(arch);
    let mut context = UnwindContext::new();
    let (mut rows, mut found) = (entry.rows(frames, bases, &mut context)?, None);
    while let Some(row) = rows.next_row()? {
        let &CfaRule::RegisterAndOffset { register, offset: frame } = row.cfa() else { continue };
        if register == frame_pointer {
            let offsets: &mut Vec<i16> = found.get_or_insert_with(|| vec![0; 1 + MAX_SAVED]);
            offsets[0] = frame.try_into()?;
            for (register, rule) in row.registers() {
                let nth = preserved.iter().position(|&number| number == register.0);
                if let (Some(nth), RegisterRule::Offset(offset)) = (nth, rule) {
                    offsets[1 + nth] = (frame + offset).try_into()?;
                }
            }
        }
    }
    Ok(found)
}

/// Reads the Itanium ABI's table of call sites.
fn call_sites(data: &[u8]) -> Failable<Vec<[u32; 3]>> {
    let mut data = Bytes::new(data, LittleEndian);
    if data.read_u8()? != gimli::DW_EH_PE_omit.0 {
        return Err("landing pads do not count from their function".into());
    }
    if data.read_u8()? != gimli::DW_EH_PE_omit.0 {
        let _end_of_types = data.read_uleb128()?;
    }
    let (is_fixed, length) = (data.read_u8()? == gimli::DW_EH_PE_udata4.0, data.read_uleb128()?);
    let (mut table, mut sites) = (data.split(length.try_into()?)?, Vec::new());
    while !table.is_empty() {
        let mut field = || if is_fixed { table.read_u32() } else { table.read_uleb128_u32() };
        let site = [field()?, field()?, field()?];
        let _action = table.read_uleb128()?;
        sites.extend((site[2] != 0).then_some(site));
    }
    Ok(sites)
}

impl<'a> File<'a> {
    fn new(bytes: &'a [u8]) -> Failable<File<'a>> {
        let file = object::File::parse(bytes)?;
        // No address is zero, which in an entry means none.
        let mut next = 1;
        let place = |section: object::Section| {
            let address = if file.format() == BinaryFormat::MachO { section.address() } else { next };
            next += section.file_range().map_or(0, |(_, size)| size) + 1;
            (section.index().0, address)
        };
        Ok(File { addresses: file.sections().map(place).collect(), file })
    }

    fn address_of(&self, index: SymbolIndex) -> Failable<u64> {
        let symbol = self.file.symbol_by_index(index)?;
        let section = symbol.section_index().filter(|_| self.file.format() != BinaryFormat::MachO);
        Ok(symbol.address() + section.map_or(0, |section| self.addresses[&section.0]))
    }

    fn bytes_at(&self, address: u64) -> Failable<&'a [u8]> {
        let rest = |section: object::Section<'a, '_>| {
            let offset = address.checked_sub(self.addresses[&section.index().0])?;
            section.data().ok()?.get(offset.try_into().ok()?..).filter(|rest| !rest.is_empty())
        };
        Ok(self.file.sections().find_map(rest).ok_or("a table lies outside the object")?)
    }

    /// The linker's symbol for the function at each address.
    fn functions(&self, object: &link::Object) -> Failable<FxHashMap<u64, u32>> {
        let symbols =
            object.symbols.iter().zip(0..).filter(|(symbol, _)| symbol.kind == SymbolKind::Function);
        let by_name: FxHashMap<_, u32> = symbols.map(|(symbol, index)| (symbol.name, index)).collect();
        let prefix: &[u8] = if self.file.format() == BinaryFormat::MachO { b"_" } else { b"" };
        let mut starts = FxHashMap::default();
        for symbol in self.file.symbols().filter(|symbol| !symbol.is_undefined()) {
            if let Some(&index) = symbol.name_bytes()?.strip_prefix(prefix).and_then(|name| by_name.get(name))
            {
                starts.insert(self.address_of(symbol.index())?, index);
            }
        }
        Ok(starts)
    }

    fn relocated(&self, section: &object::Section) -> Failable<Vec<u8>> {
        let mut contents = section.data()?.to_vec();
        for (offset, relocation) in section.relocations() {
            // A field that names only a section already holds its value.
            let RelocationTarget::Symbol(target) = relocation.target() else { continue };
            let origin = match (relocation.subtractor(), relocation.kind()) {
                (Some(symbol), _) => self.address_of(symbol)?,
                (None, RelocationKind::Relative) => self.addresses[&section.index().0] + offset,
                (None, _) => 0,
            };
            let field = contents
                .get_mut(offset as usize..)
                .and_then(|rest| rest.get_mut(..usize::from(relocation.size() / 8)));
            let field = field.ok_or("a relocation lies outside its section")?;
            let mut old = [0; 8];
            old[..field.len()].copy_from_slice(field);
            let sum = self.address_of(target)?.wrapping_sub(origin).wrapping_add_signed(relocation.addend());
            field.copy_from_slice(&sum.wrapping_add(u64::from_le_bytes(old)).to_le_bytes()[..field.len()]);
        }
        Ok(contents)
    }
}
