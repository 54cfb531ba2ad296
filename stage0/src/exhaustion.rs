//! Makes the executable end with an error, and not with a signal or a trap, when the system has no more to give
//! or takes an input away.
//!
//! These settings hold for the whole process, so the library does not make them.

use std::alloc::{GlobalAlloc, Layout, System};

const OUT_OF_MEMORY: &[u8] = b"error: out of memory\n";
const STATUS: u8 = 1;

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: each method hands its arguments to the system's allocator and returns what that gives, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller has the same duties toward this method.
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller has the same duties toward this method.
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller has the same duties toward this method, and every block came from `System`.
        or_exit(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller has the same duties toward this method, and every block came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

fn or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        exit_without_allocating(OUT_OF_MEMORY);
    }
    block
}

#[cold]
#[cfg(not(target_family = "wasm"))]
fn exit_without_allocating(message: &[u8]) -> ! {
    // SAFETY: the pointer and the length describe the message.
    unsafe {
        libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
        libc::_exit(STATUS.into())
    }
}

#[cold]
#[cfg(target_family = "wasm")]
fn exit_without_allocating(message: &[u8]) -> ! {
    let message = wasip1::Ciovec { buf: message.as_ptr(), buf_len: message.len() };
    // SAFETY: the vector describes the message.
    unsafe {
        let _ = wasip1::fd_write(wasip1::FD_STDERR, &[message]);
        wasip1::proc_exit(STATUS.into());
    }
    std::process::abort()
}

/// Lets a write past `ulimit -f` fail as one to a full disk does. The signal is caught and not ignored, so that
/// the programs which bootlift starts find it as bootlift did.
#[cfg(not(target_family = "wasm"))]
pub fn survive_file_size_limit() {
    extern "C" fn do_nothing(_: libc::c_int) {}
    let handler: extern "C" fn(libc::c_int) = do_nothing;
    // SAFETY: the handler has the signature that `signal` expects, and touches nothing.
    unsafe {
        if libc::signal(libc::SIGXFSZ, handler as libc::sighandler_t) == libc::SIG_IGN {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        }
    }
}

#[cfg(not(target_family = "wasm"))]
pub fn report_lost_inputs() {
    extern "C" fn report(_: libc::c_int) {
        exit_without_allocating(b"error: an input of the link was cut short or lost while it was read\n")
    }
    // SAFETY: the manual states the rule for inputs, and a handler may write and exit.
    unsafe { bootlift::host::map_inputs(report) }
}
