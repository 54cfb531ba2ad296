//! The entry point with glibc, in place of the standard library's.
//!
//! That one reads `/proc/self/maps` and installs handlers, only to word a message about a stack that has overflowed.
//! It takes a small compile several percent of its time. The rest of what it does is done here, and the heap is set up.

use std::ffi::c_int;

/// What the standard library ends with after a panic.
const PANICKED: u8 = 101;

// SAFETY: the crate has `no_main`, so nothing else defines the name. glibc hands the arguments to `std` by itself.
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    open_standard_streams();
    // SAFETY: to ignore a signal is always sound. A write to a closed pipe then fails, and is dealt with.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    tune_heap();
    std::process::exit(std::panic::catch_unwind(crate::run).unwrap_or(PANICKED).into())
}

/// By default glibc grows the heap in small steps, and gives pages back that the next phase has to fault in again.
fn tune_heap() {
    let settings =
        [(libc::M_TOP_PAD, 1 << 20), (libc::M_TRIM_THRESHOLD, 16 << 20), (libc::M_MMAP_THRESHOLD, 2 << 20)];
    for (setting, bytes) in settings {
        // SAFETY: no other thread exists yet, and a value that is refused changes nothing.
        unsafe { libc::mallopt(setting, bytes) };
    }
}

/// A closed one would lend its number to the next file that is opened, which then got the messages.
fn open_standard_streams() {
    for descriptor in [libc::STDIN_FILENO, libc::STDOUT_FILENO, libc::STDERR_FILENO] {
        // SAFETY: the first call only asks, and the second gets a path that ends with a NUL.
        let is_open = unsafe {
            libc::fcntl(descriptor, libc::F_GETFD) != -1
                || libc::open(c"/dev/null".as_ptr(), libc::O_RDWR) != -1
        };
        if !is_open {
            std::process::abort();
        }
    }
}

// With gcc's unwinder linked in, the loader has one library fewer to map.
#[cfg(not(target_feature = "crt-static"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "+whole-archive,-bundle")]
unsafe extern "C" {}
