//! Numbers, and byte strings behind their lengths, as the cache stores them.

pub fn put_number(out: &mut Vec<u8>, number: usize) {
    out.extend((number as u64).to_le_bytes());
}

pub fn put(out: &mut Vec<u8>, part: &[u8]) {
    put_number(out, part.len());
    out.extend(part);
}

pub fn take_number(input: &mut &[u8]) -> Option<usize> {
    u64::from_le_bytes(input.split_off(..size_of::<u64>())?.try_into().ok()?).try_into().ok()
}

pub fn take<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_number(input)?;
    input.split_off(..length)
}
