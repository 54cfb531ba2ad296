//! `.eh_frame_hdr`, the index by which an unwinder finds a function's record in `.eh_frame`.

use link::Extent;

/// The version, and the encodings: of `.eh_frame`'s address, of the count, and of the table's entries.
const INDEX_HEADER: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

/// The most that the index of so many functions takes.
pub(crate) fn index_size(functions: usize) -> u64 {
    12 + 8 * functions as u64
}

/// The index at `address`: the functions in order, each with its record.
pub(crate) fn index(file: &[u8], table: Extent, address: u64) -> Vec<u8> {
    let base = table.address.wrapping_sub(address) as i32;
    let mut entries = link::described_functions(&file[table.offset as usize..][..table.size as usize]);
    entries.iter_mut().flatten().for_each(|distance| *distance = distance.wrapping_add(base));
    entries.sort_unstable();
    let words = [base.wrapping_sub(4), entries.len() as i32].into_iter().chain(entries.into_iter().flatten());
    INDEX_HEADER.into_iter().chain(words.flat_map(i32::to_le_bytes)).collect()
}
