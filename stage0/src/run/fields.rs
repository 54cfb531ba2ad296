//! Byte strings in a row, each behind its length, as the cache stores them.

/// Appends bytes with their length.
pub fn put(out: &mut Vec<u8>, part: &[u8]) {
    out.extend((part.len() as u64).to_le_bytes());
    out.extend(part);
}

pub fn take<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u64::from_le_bytes(input.split_off(..size_of::<u64>())?.try_into().ok()?);
    input.split_off(..usize::try_from(length).ok()?)
}
