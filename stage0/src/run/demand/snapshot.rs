//! The cache's copy of a large module.
//!
//! Bodies are compiled from it for as long as the program runs, and the user's file may be overwritten meanwhile. It
//! is known by that file's identity, so a later run maps it and reads neither of the two.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;

use memmap2::{Advice, Mmap};

use crate::host::{MAX_FILE_SIZE, cache_folder};
use crate::options::{Input, Language};
use crate::run::cache::LARGE_INPUT;

pub struct Snapshot {
    pub identity: Vec<u8>,
    pub bytes: Mmap,
}

impl Snapshot {
    /// There is none for a small file or another language, or if the cache cannot hold it.
    pub fn of(input: &Input) -> Option<Snapshot> {
        let (file, size) = cache_folder::open_regular(&input.path)?;
        if !(LARGE_INPUT as u64..=MAX_FILE_SIZE).contains(&size) || !is_module(input, &file) {
            return None;
        }
        let identity = cache_folder::settled_identity(&file)?;
        let copy = || {
            cache_folder::write_with(&identity, size, |entry| {
                std::io::copy(&mut (&file).take(size), entry)?;
                let is_same = cache_folder::settled_identity(&file).as_ref() == Some(&identity);
                if is_same { Ok(()) } else { Err(std::io::ErrorKind::Interrupted.into()) }
            });
            // All of a new module is about to be read, and one call maps it faster than faults would.
            cache_folder::map(&identity).inspect(|(_, map)| drop(map.advise(Advice::PopulateRead)))
        };
        let (_, bytes) = cache_folder::map(&identity).or_else(copy)?;
        Some(Snapshot { identity, bytes })
    }
}

/// Whether the file is a module just as it stands.
fn is_module(input: &Input, file: &File) -> bool {
    let mut start = [0; 4];
    file.read_exact_at(&mut start, 0).is_ok()
        && match input.named_language() {
            Some(Language::Wasm) => !start.starts_with(b"#!"),
            Some(_) => false,
            None => wasm_lift::is_binary(&start),
        }
}
