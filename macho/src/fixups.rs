//! Chained fixups: the words that dyld fills in say what they need and where their page's next one is.
//! A table in `__LINKEDIT` holds the start of each page's chain, and the names of the imports.

use link::{Extent, Fixup, FixupValue};
use object::macho;

use crate::commands::align_file;

const WORD: u64 = 8;
/// The unit of the distance between two words of a chain.
const STRIDE: u64 = 4;
const NEXT_SHIFT: u32 = 51;
const IS_BIND: u64 = 1 << 63;
const ADDEND_SHIFT: u32 = 24;
const TARGET_BITS: u32 = 36;
/// The top byte of an address is kept apart, for programs that tag their pointers.
const TAG_SHIFT: u32 = 56;

const HEADER_BYTES: u32 = 32;
/// A segment's record, without the starts of its pages.
const SEGMENT_BYTES: usize = 22;
/// The first dylib is the only one.
pub(crate) const LIBSYSTEM_ORDINAL: u8 = 1;
const WEAK_SHIFT: u32 = 8;
const NAME_SHIFT: u32 = 9;

/// A name in libSystem, without its underscore.
pub(crate) struct Import<'a> {
    pub name: &'a [u8],
    pub is_weak: bool,
}

fn word(fixup: &Fixup, page_size: u64) -> Result<u64, &'static str> {
    if !fixup.address.is_multiple_of(STRIDE) || fixup.address % page_size > page_size - WORD {
        return Err("an address in a field that is not aligned, which macOS cannot relocate");
    }
    match fixup.value {
        FixupValue::Rebase(address) => {
            let (tag, target) = (address >> TAG_SHIFT, address & ((1 << TAG_SHIFT) - 1));
            if target >> TARGET_BITS != 0 {
                return Err("an address that lies too far from the program for macOS to relocate");
            }
            Ok(tag << TARGET_BITS | target)
        }
        FixupValue::Bind { import, addend: addend @ 0..=255 } => {
            Ok(IS_BIND | (addend as u64) << ADDEND_SHIFT | u64::from(import))
        }
        _ => Err("an address that lies too far into an import"),
    }
}

/// Writes the chains into `file`. An error has the address of the word that cannot be in one.
pub(crate) fn write_chains(
    file: &mut [u8],
    fixups: &[Fixup],
    page_size: u64,
) -> Result<(), (u64, &'static str)> {
    for (index, fixup) in fixups.iter().enumerate() {
        let next = fixups.get(index + 1);
        if next.is_some_and(|next| next.address - fixup.address < WORD) {
            return Err((fixup.address, "two addresses in fields that overlap"));
        }
        let next = next.filter(|next| next.address / page_size == fixup.address / page_size);
        let distance = next.map_or(0, |next| (next.address - fixup.address) / STRIDE);
        let word =
            word(fixup, page_size).map_err(|problem| (fixup.address, problem))? | distance << NEXT_SHIFT;
        file[fixup.offset as usize..][..WORD as usize].copy_from_slice(&word.to_le_bytes());
    }
    Ok(())
}

/// Where each page's chain starts, up to the last page that has one.
fn page_starts(segment: &Extent, fixups: &[Fixup], page_size: u64) -> Vec<u16> {
    let below = |address| fixups.partition_point(|fixup| fixup.address < address);
    let mut starts = Vec::new();
    for fixup in &fixups[below(segment.address)..below(segment.address + segment.size)] {
        let page = ((fixup.address - segment.address) / page_size) as usize;
        if page >= starts.len() {
            starts.resize(page, macho::DYLD_CHAINED_PTR_START_NONE);
            starts.push((fixup.address % page_size) as u16);
        }
    }
    starts
}

/// `segments` are those between `__PAGEZERO` and `__LINKEDIT`. The first one holds the header.
fn starts(segments: &[Extent], fixups: &[Fixup], page_size: u64) -> Option<Vec<u8>> {
    let count = segments.len() + 2;
    let mut table = (count as u32).to_le_bytes().to_vec();
    table.resize(size_of::<u32>() * (1 + count), 0);
    for (number, segment) in (1..).zip(segments) {
        let pages = page_starts(segment, fixups, page_size);
        if pages.is_empty() {
            continue;
        }
        let offset = align_file(&mut table, WORD);
        table[size_of::<u32>() * (1 + number)..][..size_of::<u32>()].copy_from_slice(&offset.to_le_bytes());
        table.extend(((SEGMENT_BYTES + size_of_val(&pages[..])) as u32).to_le_bytes());
        table.extend((page_size as u16).to_le_bytes());
        table.extend(macho::DYLD_CHAINED_PTR_64.0.to_le_bytes());
        table.extend((segment.address - segments[0].address).to_le_bytes());
        // Only 32-bit chains use this field.
        table.extend(0u32.to_le_bytes());
        table.extend(u16::try_from(pages.len()).ok()?.to_le_bytes());
        table.extend(pages.into_iter().flat_map(u16::to_le_bytes));
    }
    align_file(&mut table, WORD);
    Some(table)
}

/// The table of `LC_DYLD_CHAINED_FIXUPS`, unless a segment has more pages than it can list.
pub(crate) fn table(
    segments: &[Extent],
    fixups: &[Fixup],
    imports: &[Import<'_>],
    page_size: u64,
) -> Option<Vec<u8>> {
    let starts = starts(segments, fixups, page_size)?;
    let imports_at = HEADER_BYTES + starts.len() as u32;
    let names_at = imports_at + (size_of::<u32>() * imports.len()) as u32;
    let header =
        [0, HEADER_BYTES, imports_at, names_at, imports.len() as u32, macho::DYLD_CHAINED_IMPORT.0, 0, 0];
    let mut table = [header.map(u32::to_le_bytes).as_flattened(), &starts].concat();
    let mut names = Vec::new();
    for import in imports {
        let entry = (names.len() as u32) << NAME_SHIFT | u32::from(import.is_weak) << WEAK_SHIFT;
        table.extend((entry | u32::from(LIBSYSTEM_ORDINAL)).to_le_bytes());
        names.extend([b"_", import.name, b"\0"].concat());
    }
    table.extend(names);
    align_file(&mut table, WORD);
    Some(table)
}
