//! Maps the inputs of a link, since a copy of them would take a third of its page faults.
//!
//! To read a mapped file that has shrunk raises a signal, so only a program that has a handler for that gets mappings.

use std::fs::File;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Once, OnceLock};

use memmap2::Mmap;

use super::reading::MAX_FILE_SIZE;

/// A smaller file is read faster than it is mapped.
const LEAST_SIZE: u64 = 8 << 10;
/// Linux allows a process 65,530 mappings, and the allocator needs some.
const MOST_MAPPINGS: usize = 30_000;

static ON_LOSS: OnceLock<extern "C" fn(libc::c_int)> = OnceLock::new();

/// Lets [`Native`](super::Native) map the inputs of a link. With the first of them, `on_loss` becomes the process's
/// handler of `SIGBUS`.
///
/// # Safety
/// As for every linker, nothing may write to an input while a link runs. `on_loss` must be fit to handle a signal.
pub unsafe fn map_inputs(on_loss: extern "C" fn(libc::c_int)) {
    ON_LOSS.get_or_init(|| on_loss);
}

pub fn map(file: &File, size: u64) -> Option<Mmap> {
    static MAPPINGS: AtomicUsize = AtomicUsize::new(0);
    static CATCHING: Once = Once::new();
    let &on_loss = ON_LOSS.get().filter(|_| (LEAST_SIZE..=MAX_FILE_SIZE).contains(&size))?;
    if MAPPINGS.fetch_add(1, Ordering::Relaxed) >= MOST_MAPPINGS {
        return None;
    }
    // SAFETY: the handler has the signature that `signal` expects.
    CATCHING.call_once(|| _ = unsafe { libc::signal(libc::SIGBUS, on_loss as libc::sighandler_t) });
    // SAFETY: the caller of `map_inputs` answers for other writers, and bootlift writes its output only afterward.
    unsafe { Mmap::map(file) }.ok()
}
