//! Unwind tables: each object's `.eh_frame` is one piece, which a link that wants it cuts into its records.
//!
//! Each description of a function (FDE) is then a piece that stays only if the function does. It keeps alive the
//! record of common information (CIE) that it points back at. A table that is not cut is reached by nothing.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::{Error, Object, Piece, Place, Reloc, RelocKind, Section, Symbol};

pub(crate) const RECORD_ALIGN: u32 = 4;
/// Where a record's fields are. The pointer is zero in a CIE.
const CIE_POINTER: usize = 4;
const FUNCTION: usize = 8;

/// Who reads an image's unwind tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unwinding {
    Nobody,
    /// A function whose record needs a personality routine gets none, so that the routine need not exist.
    Debugger,
    Program,
}

impl Unwinding {
    /// For an image that is joined with no other: it can unwind only if it holds an unwinder, or finds its own tables.
    pub fn of(objects: &[Object<'_>], has_debugger: bool) -> Unwinding {
        let unwinds = |symbol: &Symbol<'_>| {
            matches!(symbol.name, b"dl_iterate_phdr" | b"_dl_find_object")
                || symbol.name.starts_with(b"_Unwind_") && symbol.is_defined()
        };
        match objects.iter().flat_map(|object| &object.symbols).any(unwinds) {
            true => Unwinding::Program,
            false if has_debugger => Unwinding::Debugger,
            false => Unwinding::Nobody,
        }
    }
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// The record at `start`, unless the table ends there.
fn record_at(table: &[u8], start: usize) -> Result<Option<&[u8]>, &'static str> {
    let Some(length) = word(table, start).filter(|&length| length != 0) else { return Ok(None) };
    match table[start..].get(..(length as usize).saturating_add(4)) {
        Some(record) if length >= 8 => Ok(Some(record)),
        _ => Err("malformed unwind table"),
    }
}

/// Assembly may leave a record at any length. Zeros are rules that do nothing.
fn padded(record: &[u8]) -> Vec<u8> {
    let mut bytes = record.to_vec();
    bytes.resize(record.len().next_multiple_of(RECORD_ALIGN as usize), 0);
    let length = bytes.len() as u32 - 4;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    bytes
}

/// For each function in a linked ELF table: its distance from the table's start, and that of its record.
pub fn described_functions(table: &[u8]) -> Vec<[i32; 2]> {
    let (mut start, mut entries) = (0, Vec::new());
    while let Ok(Some(record)) = record_at(table, start) {
        if let (Some(1..), Some(distance)) = (word(record, CIE_POINTER), word(record, FUNCTION)) {
            entries.push([((start + FUNCTION) as i32).wrapping_add(distance as i32), start as i32]);
        }
        start += record.len();
    }
    entries
}

/// Replaces each piece that holds a whole table with one for each record.
pub(crate) fn split(object: &mut Object<'_>, reader: Unwinding) -> Result<(), Error> {
    for index in 0..object.pieces.len() {
        if object.pieces[index].section == Section::Unwind {
            let whole = std::mem::replace(&mut object.pieces[index], Piece::zeros(Section::Unwind, 0, 1));
            let mut splitter = Splitter { object, reader, common: FxHashMap::default() };
            splitter.table(&whole).map_err(|problem| Error::new(format!("{}: {problem}", object.name)))?;
        }
    }
    Ok(())
}

struct Splitter<'s, 'a> {
    object: &'s mut Object<'a>,
    reader: Unwinding,
    /// The symbol of each CIE by its offset, and whether its functions are described.
    common: FxHashMap<usize, (u32, bool)>,
}

impl<'a> Splitter<'_, 'a> {
    fn table(&mut self, whole: &Piece<'a>) -> Result<(), &'static str> {
        let mut relocs = self.object.relocs_of(whole).to_vec();
        relocs.sort_by_key(|reloc| reloc.offset);
        let (mut start, mut rest) = (0, &relocs[..]);
        while let Some(record) = record_at(&whole.bytes, start)? {
            let end = start + record.len();
            let (own, later) = rest.split_at(rest.partition_point(|reloc| (reloc.offset as usize) < end));
            let is_inside = |reloc: &Reloc| {
                reloc.offset as usize >= start + FUNCTION
                    && (reloc.offset + reloc.kind.width()) as usize <= end
            };
            if !own.iter().all(is_inside) {
                return Err("a relocation lies across the records of the unwind table");
            }
            let bytes = match whole.bytes {
                _ if !record.len().is_multiple_of(RECORD_ALIGN as usize) => Cow::Owned(padded(record)),
                Cow::Borrowed(bytes) => Cow::Borrowed(&bytes[start..end]),
                Cow::Owned(_) => Cow::Owned(record.to_vec()),
            };
            let size = bytes.len() as u64;
            self.record(Piece::new(Section::Unwind, bytes, size, RECORD_ALIGN), start, own)?;
            (start, rest) = (end, later);
        }
        Ok(())
    }

    fn record(&mut self, mut piece: Piece<'a>, start: usize, relocs: &[Reloc]) -> Result<(), &'static str> {
        let (index, object) = (self.object.pieces.len() as u32, &mut *self.object);
        let moved = relocs.iter().map(|reloc| Reloc { offset: reloc.offset - start as u32, ..*reloc });
        let distance = word(&piece.bytes, CIE_POINTER).unwrap_or(0) as usize;
        if distance == 0 {
            let label = object.add_label(Place::Piece { piece: index, offset: 0 });
            self.common.insert(start, (label, self.reader == Unwinding::Program || relocs.is_empty()));
            object.add_relocated(piece, moved);
            return Ok(());
        }
        let common = self.common.get(&(start + CIE_POINTER).wrapping_sub(distance));
        let &(symbol, is_wanted) = common.ok_or("a record of the unwind table points at no other")?;
        if let Some(reloc) = relocs.first().filter(|reloc| reloc.offset as usize == start + FUNCTION)
            && let Place::Piece { piece: function, .. } = object.symbols[reloc.symbol as usize].place
            && is_wanted
        {
            if !matches!(reloc.kind, RelocKind::Rel32 | RelocKind::Rel64) {
                let problem = "an unwind table with absolute addresses is not supported";
                return if self.reader == Unwinding::Program { Err(problem) } else { Ok(()) };
            }
            piece.companion = object.pieces[function as usize].companion.replace(index);
            let back = Reloc { offset: CIE_POINTER as u32, symbol, kind: RelocKind::Back32, addend: 0 };
            object.add_relocated(piece, moved.chain([back]));
        }
        Ok(())
    }
}
