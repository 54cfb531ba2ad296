//! The linked image: the pieces copied to their places, the linker's tables, and the symbols.

use platform::{Arch, System, Target};

use crate::aarch64::THREAD_CONTROL_BLOCK;
use crate::erratum::append_detour;
use crate::layout::Placement;
use crate::live::Live;
use crate::resolve::{Id, Program};
use crate::synthetic::{FUNCTION_ENTRY, FUNCTION_TABLE_HEADER, GOT_ENTRY, Tables};
use crate::{
    Binding, DebugSection, Error, Fixup, Import, Layout, Loading, Mapped, Options, Place, Section, Symbol,
    SymbolKind,
};

/// What fills the gaps between functions on x86-64. On AArch64 zeros trap.
const INT3: u8 = 0xcc;
/// Room for what a format appends, so that the image need not move: for each symbol, and once.
const ROOM_FOR_SYMBOL: usize = 32;
const ROOM_FOR_TRAILER: usize = 2048;

#[derive(Debug)]
pub struct Image<'a> {
    /// The file, with zeros where its headers go.
    pub bytes: Vec<u8>,
    /// Zero if there is none.
    pub entry: u64,
    pub layout: Layout,
    /// The named functions and variables, if the options ask for them.
    pub symbols: Vec<ImageSymbol<'a>>,
    /// The sections that are not loaded. Debug information is among them only if there are symbols too.
    pub debug: Vec<DebugSection<'a>>,
    pub imports: Vec<Import<'a>>,
    pub exports: Vec<ImageSymbol<'a>>,
    /// In the order of their addresses.
    pub fixups: Vec<Fixup>,
    /// The address of the table of the words that are bound lazily, if there are any.
    pub lazy_words: u64,
    /// Empty unless the options ask for it.
    pub map: Vec<Mapped<'a>>,
}

#[derive(Debug)]
pub struct ImageSymbol<'a> {
    pub symbol: Symbol<'a>,
    pub section: Section,
    pub address: u64,
}

/// The results of the phases so far.
pub(crate) struct Linked<'p, 'a> {
    pub program: &'p Program<'a>,
    pub live: &'p Live,
    pub placement: &'p Placement,
    pub tables: &'p Tables,
    pub target: Target,
}

impl<'a> Linked<'_, 'a> {
    pub fn image(
        &self,
        entry: Option<Id>,
        functions: &[Id],
        options: &Options<'_>,
    ) -> Result<Image<'a>, Error> {
        let symbols = if options.symbols { self.symbols() } else { Vec::new() };
        let room: usize = symbols.iter().map(|named| named.symbol.name.len() + ROOM_FOR_SYMBOL).sum();
        let mut bytes = Vec::with_capacity(self.placement.file_size as usize + room + ROOM_FOR_TRAILER);
        let (mut fixups, mut problems) = (Vec::new(), Vec::new());
        let trap = if self.target.arch() == Arch::X86_64 { INT3 } else { 0 };
        for &(id, offset) in &self.placement.in_file {
            let (piece, offset) = (self.program.piece(id), offset as usize);
            bytes.resize(offset, if piece.section == Section::Text { trap } else { 0 });
            bytes.extend_from_slice(&piece.bytes);
            bytes.resize(offset + piece.size as usize, 0);
            let copy = &mut bytes[offset..];
            if id == self.tables.got {
                self.fill_got(copy, offset as u64, &mut fixups);
            } else if id == self.tables.stubs {
                self.fill_stubs(copy, &mut problems);
                self.append_island(id, &mut bytes, &mut problems);
            } else if id == self.tables.lazy_stubs && piece.size > 0 {
                if self.fill_lazy_stubs(copy).is_err() {
                    problems.push("the program is too large for its calls to be bound lazily".into());
                }
                self.append_island(id, &mut bytes, &mut problems);
            } else if id == self.tables.lazy_words {
                self.fill_lazy_words(copy, offset as u64, &mut fixups);
            } else if id == self.tables.functions {
                self.fill_function_table(copy, functions, options.symbols);
            } else {
                self.relocate(id, copy, offset as u64, &mut fixups, &mut problems);
                self.append_island(id, &mut bytes, &mut problems);
                self.append_detours(id, offset, &mut bytes, &mut problems);
            }
        }
        bytes.resize(self.placement.file_size as usize, 0);
        problems.dedup();
        Error::unless_empty(problems)?;
        fixups.sort_by_key(|fixup| fixup.address);
        Ok(Image {
            bytes,
            entry: entry.map_or(0, |entry| self.address(entry)),
            layout: self.placement.layout.clone(),
            symbols,
            debug: self.debug_sections(options.symbols),
            imports: self.live.imports(self.program),
            exports: self.live.exports.iter().filter_map(|&id| self.placed(id)).collect(),
            fixups,
            lazy_words: self.placement.addresses[self.tables.lazy_words],
            map: if options.map { self.map() } else { Vec::new() },
        })
    }

    /// `offset` is that of the piece in the file.
    fn append_detours(&self, piece: Id, offset: usize, file: &mut Vec<u8>, problems: &mut Vec<String>) {
        for &site in self.placement.detours.get(&piece).into_iter().flatten() {
            if append_detour(file, offset + site as usize, self.placement.addresses[piece] + site).is_err() {
                let name = self.program.file_of(piece);
                problems.push(format!(
                    "{name}: a section is too large to work around erratum 843419 of the Cortex-A53"
                ));
            }
        }
    }

    pub(crate) fn address(&self, symbol: Id) -> u64 {
        match self.program.symbol(symbol).place {
            Place::Piece { piece, offset } => {
                self.placement.addresses[symbol.sibling(piece)].wrapping_add(offset)
            }
            Place::Absolute(address) => address,
            Place::Undefined | Place::Common { .. } => 0,
        }
    }

    /// A symbol's address, or a thread-local's offset from the thread pointer.
    pub fn value(&self, symbol: Id) -> u64 {
        let address = self.address(symbol);
        if let Some(tls) = &self.placement.layout.tls
            && let Some(piece) = self.program.piece_of(symbol)
            && self.program.piece(piece).section.is_thread_local()
        {
            // A thread's block ends at its thread pointer on x86-64, and starts behind it on AArch64.
            let start = match self.target.arch() {
                // Here the offset counts from the start of the block, which the loader finds.
                _ if self.target.system() == System::Macos || self.live.loading == Loading::Library => 0,
                Arch::X86_64 => tls.size.next_multiple_of(tls.align).wrapping_neg(),
                _ => THREAD_CONTROL_BLOCK.next_multiple_of(tls.align),
            };
            return address.wrapping_sub(tls.address).wrapping_add(start);
        }
        address
    }

    fn fill_got(&self, table: &mut [u8], offset: u64, fixups: &mut Vec<Fixup>) {
        let address = self.placement.addresses[self.tables.got];
        for (at, &symbol) in (0..).step_by(GOT_ENTRY as usize).zip(&self.live.got.list) {
            table[at as usize..][..GOT_ENTRY as usize].copy_from_slice(&self.value(symbol).to_le_bytes());
            let fixup = |value| Fixup { address: address + at, offset: offset + at, value };
            fixups.extend(self.fixup_value(symbol, 0).map(fixup));
        }
    }

    fn fill_function_table(&self, table: &mut [u8], functions: &[Id], with_names: bool) {
        let mut sorted: Vec<(u64, Id)> = functions.iter().map(|&id| (self.address(id), id)).collect();
        sorted.sort_by_key(|&(address, _)| address);
        let base = self.placement.addresses[self.tables.functions];
        table[..FUNCTION_TABLE_HEADER].copy_from_slice(&(sorted.len() as u32).to_le_bytes());
        let mut name_at = FUNCTION_TABLE_HEADER + FUNCTION_ENTRY * sorted.len();
        for (index, (address, id)) in sorted.into_iter().enumerate() {
            let symbol = self.program.symbol(id);
            let entry = [address.wrapping_sub(base) as u32, symbol.size as u32, name_at as u32];
            table[FUNCTION_TABLE_HEADER + FUNCTION_ENTRY * index..][..FUNCTION_ENTRY]
                .copy_from_slice(entry.map(u32::to_le_bytes).as_flattened());
            if with_names {
                table[name_at..][..symbol.name.len()].copy_from_slice(symbol.name);
                name_at += symbol.name.len() + 1;
            }
        }
    }

    fn symbols(&self) -> Vec<ImageSymbol<'a>> {
        self.named_symbols().filter_map(|id| self.placed(id)).collect()
    }

    pub(crate) fn named_symbols(&self) -> impl Iterator<Item = Id> {
        let listed = self.program.symbols().filter(|&(id, symbol)| {
            let is_label = symbol.kind == SymbolKind::Other && symbol.binding == Binding::Local;
            let is_named = !symbol.name.is_empty() && !symbol.name.starts_with(b".L");
            is_named && !is_label && self.live.has_symbol(self.program, id)
        });
        listed.map(|(id, _)| id)
    }

    fn placed(&self, id: Id) -> Option<ImageSymbol<'a>> {
        let piece = self.program.piece_of(id).filter(|&piece| piece != self.tables.start)?;
        let (symbol, section) = (*self.program.symbol(id), self.program.piece(piece).section);
        Some(ImageSymbol { symbol, section, address: self.address(id) })
    }
}
