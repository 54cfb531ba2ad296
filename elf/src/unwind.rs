//! Unwind tables: `.eh_frame` cut into its records, and the index by which an unwinder finds them.
//!
//! Each description of a function (FDE) is a piece that stays only if the function does. It keeps alive the
//! record of common information (CIE) that it points back at.

use std::borrow::Cow;

use link::{Binding, Extent, Object, Piece, Place, Reloc, RelocKind, Section, Symbol, SymbolKind};
use rustc_hash::FxHashMap;

use crate::read::{Problem, refuse};

pub(crate) const RECORD_ALIGN: u32 = 4;
/// Where a record's fields are. The pointer is zero in a CIE.
const CIE_POINTER: usize = 4;
const FUNCTION: usize = 8;
/// The version, and the encodings: of `.eh_frame`'s address, of the count, and of the table's entries.
const INDEX_HEADER: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// The record at `start`, unless the table ends there.
fn record_at(table: &[u8], start: usize) -> Result<Option<&[u8]>, Problem> {
    let Some(length) = word(table, start).filter(|&length| length != 0) else { return Ok(None) };
    match table[start..].get(..(length as usize).saturating_add(4)) {
        Some(record) if length >= 8 && length.is_multiple_of(RECORD_ALIGN) => Ok(Some(record)),
        _ => refuse("malformed unwind table"),
    }
}

/// Replaces the piece that holds a whole table with one for each record.
pub(crate) fn split<'a>(object: &mut Object<'a>, table: u32) -> Result<(), Problem> {
    let whole = std::mem::replace(&mut object.pieces[table as usize], Piece::zeros(Section::Unwind, 0, 1));
    let Cow::Borrowed(bytes) = whole.bytes else { unreachable!("a piece that was just read") };
    let mut relocs = object.relocs_of(&whole).to_vec();
    relocs.sort_by_key(|reloc| reloc.offset);
    let (mut start, mut rest, mut common) = (0, &relocs[..], FxHashMap::default());
    while let Some(record) = record_at(bytes, start)? {
        let (own, later) =
            rest.split_at(rest.partition_point(|r| (r.offset as usize) < start + record.len()));
        let first = object.relocs.len() as u32;
        for reloc in own {
            let offset = reloc.offset - start as u32;
            if (offset as usize) < FUNCTION || (offset + reloc.kind.width()) as usize > record.len() {
                return refuse("a relocation lies across the records of the unwind table");
            }
            object.relocs.push(Reloc { offset, ..*reloc });
        }
        let mut piece = Piece::new(Section::Unwind, Cow::Borrowed(record), record.len() as u64, RECORD_ALIGN);
        let index = object.pieces.len() as u32;
        match word(record, CIE_POINTER).unwrap_or(0) as usize {
            0 => {
                common.insert(start, object.symbols.len() as u32);
                let place = Place::Piece { piece: index, offset: 0 };
                object.symbols.push(Symbol::new(b"", SymbolKind::Other, Binding::Local, place));
            }
            distance => {
                let Some(&symbol) = common.get(&(start + CIE_POINTER).wrapping_sub(distance)) else {
                    return refuse("a record of the unwind table points at no other");
                };
                let offset = CIE_POINTER as u32;
                object.relocs.push(Reloc { offset, symbol, kind: RelocKind::Back32, addend: 0 });
                if let Some(reloc) = own.first().filter(|reloc| reloc.offset as usize == start + FUNCTION)
                    && reloc.kind == RelocKind::Rel32
                    && let Place::Piece { piece: function, .. } = object.symbols[reloc.symbol as usize].place
                {
                    piece.companion = object.pieces[function as usize].companion.replace(index);
                }
            }
        }
        object.add_piece(Piece { relocs: first..object.relocs.len() as u32, ..piece });
        (start, rest) = (start + record.len(), later);
    }
    Ok(())
}

/// The most that the index of so many records takes.
pub(crate) fn index_size(records: usize) -> u64 {
    12 + 8 * records as u64
}

/// `.eh_frame_hdr` at `address`: the functions in order, each with its record.
pub(crate) fn index(file: &[u8], table: Extent, address: u64) -> Vec<u8> {
    let bytes = &file[table.offset as usize..][..table.size as usize];
    let base = table.address.wrapping_sub(address) as i32;
    let (mut start, mut entries) = (0, Vec::new());
    while let Ok(Some(record)) = record_at(bytes, start) {
        if let (Some(1..), Some(distance)) = (word(record, CIE_POINTER), word(record, FUNCTION)) {
            let at = base.wrapping_add(start as i32);
            entries.push([at.wrapping_add(FUNCTION as i32).wrapping_add(distance as i32), at]);
        }
        start += record.len();
    }
    entries.sort_unstable();
    let words = [base.wrapping_sub(4), entries.len() as i32].into_iter().chain(entries.into_iter().flatten());
    INDEX_HEADER.into_iter().chain(words.flat_map(i32::to_le_bytes)).collect()
}
