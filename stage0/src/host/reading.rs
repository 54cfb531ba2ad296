//! What both sides of the host layer share in reading: the limit on a file's size, and the words of an error.

use std::io::{self, Read};

/// The largest file that is read, so that an endless one such as `/dev/zero` ends in an error.
pub const MAX_FILE_SIZE: u64 = 1 << 30;

pub fn read_all(mut source: impl Read, expected_size: u64) -> io::Result<Vec<u8>> {
    const LEAST_STEP: u64 = 4096;
    const GROWTH: u64 = 7;
    let too_large =
        || io::Error::new(io::ErrorKind::FileTooLarge, "the file is larger than the limit of 1 GiB");
    if expected_size > MAX_FILE_SIZE {
        return Err(too_large());
    }
    let mut step = expected_size + 1;
    let mut bytes = Vec::with_capacity(step as usize);
    // The vector's own doubling would ask for twice the limit. A few large steps also leave little behind.
    while source.by_ref().take(step).read_to_end(&mut bytes)? as u64 == step {
        let length = bytes.len() as u64;
        if length > MAX_FILE_SIZE {
            return Err(too_large());
        }
        step = (length * GROWTH).max(LEAST_STEP).min(MAX_FILE_SIZE + 1 - length);
        bytes.reserve_exact(step as usize);
    }
    Ok(bytes)
}

pub fn entry_name(bytes: Vec<u8>) -> io::Result<String> {
    String::from_utf8(bytes).map_err(|name| {
        io::Error::other(format!(
            "the name '{}' in it is not UTF-8",
            String::from_utf8_lossy(name.as_bytes())
        ))
    })
}

pub fn cannot_read(path: &str, error: &io::Error) -> String {
    format!("cannot read '{path}': {}", describe(error))
}

/// An error's text without the operating system's number.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_string()
}
