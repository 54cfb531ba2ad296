//! The cache's copy of a large module.
//!
//! Bodies are compiled from it for as long as the program runs, and the user's file may be overwritten meanwhile. It
//! is known by that file's identity, so a later run maps it and reads neither of the two.

use memmap2::{Advice, Mmap};

use crate::host::guest::Settled;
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
        if input.named_language().is_some_and(|language| language != Language::Wasm) {
            return None;
        }
        let sizes = LARGE_INPUT as u64..=MAX_FILE_SIZE;
        let file = Settled::open(&input.path)
            .filter(|file| sizes.contains(&file.size()) && is_module(input, file))?;
        let identity = file.identity().into_bytes();
        let copy = || {
            (*cache_folder::SEAL)?;
            cache_folder::write_with(&identity, file.size(), |entry| file.copy_to(entry));
            // All of a new module is about to be read, and one call maps it faster than faults would.
            cache_folder::map(&identity).inspect(|(_, map)| drop(map.advise(Advice::PopulateRead)))
        };
        let (_, bytes) = cache_folder::map(&identity).or_else(copy)?;
        Some(Snapshot { identity, bytes })
    }
}

/// Whether the file is a module just as it stands.
fn is_module(input: &Input, file: &Settled) -> bool {
    file.first_bytes::<4>().is_some_and(|start| match input.named_language() {
        Some(_) => !start.starts_with(b"#!"),
        None => wasm_lift::is_binary(&start),
    })
}
