//! Lays out an unwind table, `.eh_frame`, around rules that others have encoded.

use std::borrow::Cow;

use platform::{Arch, System, Target};

use crate::{Binding, Object, Piece, Reloc, RelocKind, Section, Symbol};

/// A record starts with its length, and with the distance back to the common record or else zero.
const RECORD_HEADER: usize = 8;
/// Version 1; `zR`, which announces a byte that says how addresses are written; and the factors 1 and -8.
const COMMON_START: [u8; 6] = [1, b'z', b'R', 0, 1, 0x78];
/// Values of that byte: a distance from the field, in 8 bytes or in 4.
const RELATIVE_64: u8 = 0x10;
const RELATIVE_32: u8 = 0x1b;

/// The register of the return address, and the rules at a function's entry as its psABI has them.
/// On x86-64 the frame's address is `rsp + 8`, right above the return address. On AArch64 it is `sp`.
pub fn entry_rules(arch: Arch) -> (u8, &'static [u8]) {
    if arch == Arch::X86_64 { (16, &[0x0c, 7, 8, 0x80 | 16, 1]) } else { (30, &[0x0c, 31, 0]) }
}

/// One record of what all functions have in common (CIE), and then one for each function (FDE).
pub(crate) struct FrameTable {
    bytes: Vec<u8>,
    /// The size of a function's address and of its length. Records are multiples of it.
    width: usize,
    pub relocs: Vec<Reloc>,
}

impl FrameTable {
    pub fn new(target: Target) -> FrameTable {
        let (return_address, rules) = entry_rules(target.arch());
        let (width, format) =
            if target.system() == System::Macos { (8, RELATIVE_64) } else { (4, RELATIVE_32) };
        let bytes = [&[0; RECORD_HEADER][..], &COMMON_START, &[return_address, 1, format], rules].concat();
        let mut table = FrameTable { bytes, width, relocs: Vec::new() };
        table.end_record(0);
        table
    }

    /// Adds the function of `size` bytes that starts `addend` behind `symbol`.
    pub fn add(&mut self, symbol: u32, addend: i64, size: u32, rules: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend([0, start as u32 + 4].map(u32::to_le_bytes).as_flattened());
        self.bytes.extend(&[0; 8][..self.width]);
        self.bytes.extend(&u64::from(size).to_le_bytes()[..self.width]);
        // The length of what `z` allows to follow.
        self.bytes.push(0);
        self.bytes.extend(rules);
        self.end_record(start);
        let kind = if self.width == 8 { RelocKind::Rel64 } else { RelocKind::Rel32 };
        self.relocs.push(Reloc { offset: (start + RECORD_HEADER) as u32, symbol, kind, addend });
    }

    /// As `add`, for the function whose address is at `field` in the bytes of another such table.
    pub fn copy(&mut self, symbol: u32, addend: i64, other: &[u8], field: u32) {
        let record = &other[field as usize - RECORD_HEADER..];
        let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|nth| record[at + nth]));
        let size_at = RECORD_HEADER + self.width;
        self.add(symbol, addend, word(size_at), &record[size_at + self.width + 1..4 + word(0) as usize]);
    }

    /// Zeros are rules that do nothing.
    fn end_record(&mut self, start: usize) {
        self.bytes.resize(self.bytes.len().next_multiple_of(self.width), 0);
        let length = (self.bytes.len() - start - 4) as u32;
        self.bytes[start..][..4].copy_from_slice(&length.to_le_bytes());
    }

    /// Gives the relocations to `object`, which must then take the piece.
    pub fn into_piece(self, object: &mut Object<'_>) -> Piece<'static> {
        let (size, first) = (self.bytes.len() as u64, object.relocs.len() as u32);
        object.relocs.extend(self.relocs);
        let piece = Piece::new(Section::Unwind, Cow::Owned(self.bytes), size, self.width as u32);
        Piece { relocs: first..object.relocs.len() as u32, ..piece }
    }
}

impl Object<'_> {
    /// Adds a table of functions, each given by its symbol, its size and its rules. There may be none.
    pub fn add_unwind_table<'r>(&mut self, functions: impl Iterator<Item = (u32, u32, &'r [u8])>) {
        let mut table = FrameTable::new(self.target);
        for (symbol, size, rules) in functions.filter(|&(_, size, _)| size > 0) {
            table.add(self.unreplaceable(symbol), 0, size, rules);
        }
        if !table.relocs.is_empty() {
            let piece = table.into_piece(self);
            self.add_piece(piece);
        }
    }

    /// A symbol for this very definition, whatever else has its name. Mach-O's linkers read any symbol so.
    fn unreplaceable(&mut self, symbol: u32) -> u32 {
        let Symbol { binding, place, .. } = self.symbols[symbol as usize];
        if binding == Binding::Local || self.target.system() == System::Macos {
            return symbol;
        }
        self.add_label(place)
    }
}
