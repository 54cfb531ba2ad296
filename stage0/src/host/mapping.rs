//! Maps sources and the inputs of a link, since a copy of them would take a third of its page faults.
//!
//! A file that shrinks while it is mapped ends the process with an error, and not with a signal.

use std::fs::File;
use std::io;
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::bytes::Bytes;
use super::reading::{MAX_FILE_SIZE, read_all};

/// A smaller file is read faster than it is mapped.
const LEAST_SIZE: u64 = 8 << 10;
/// Linux allows a process 65,530 mappings, and the allocator needs some.
const MOST_MAPPINGS: usize = 30_000;

pub fn map_or_read(path: &str) -> io::Result<Bytes> {
    static MAPPINGS: AtomicUsize = AtomicUsize::new(0);
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file()
        && (LEAST_SIZE..=MAX_FILE_SIZE).contains(&metadata.len())
        && MAPPINGS.fetch_add(1, Ordering::Relaxed) < MOST_MAPPINGS
        // SAFETY: as for clang and every linker, nothing may write to an input while it is used. bootlift itself writes its
        // output only afterward.
        && let Ok(mapping) = unsafe { memmap2::Mmap::map(&file) }
    {
        catch_shrinking();
        return Ok(Bytes::Mapped(Box::new(mapping)));
    }
    read_all(file, metadata.len()).map(Bytes::Copied)
}

fn catch_shrinking() {
    extern "C" fn report(_: libc::c_int) {
        const MESSAGE: &[u8] =
            b"error: a source or an input of the link was cut short or lost while it was read\n";
        // SAFETY: the pointer and the length describe the message, and a handler may call both functions.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(1)
        }
    }
    static CATCHING: Once = Once::new();
    let handler: extern "C" fn(libc::c_int) = report;
    // SAFETY: the handler has the signature that `signal` expects.
    CATCHING.call_once(|| _ = unsafe { libc::signal(libc::SIGBUS, handler as libc::sighandler_t) });
}
