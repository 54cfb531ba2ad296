//! Asks Linux for huge pages where much memory is about to be filled.
//!
//! On a large C file, the faults of small pages take a fifth of the compile. glibc extends a thread's heap a page
//! at a time, so the kernel never sees a range that a huge page would fit. All here is advice: under another
//! allocator or kernel it changes nothing.

use std::hint::black_box;

const HUGE_PAGE: usize = 2 << 20;
/// The largest block that glibc will take from a heap, less room for its header.
const LARGEST_BLOCK: usize = 31 << 20;
/// What glibc keeps of a heap's free end, once it has seen such a block.
const MOST_KEPT: usize = 2 * LARGEST_BLOCK - HUGE_PAGE;

/// An empty buffer with this capacity, all of which the caller will fill.
pub fn buffer(capacity: usize) -> Vec<u8> {
    let mut bytes = Vec::<u8>::new();
    if bytes.try_reserve_exact(capacity).is_ok() && capacity >= HUGE_PAGE {
        let start = bytes.as_mut_ptr();
        let to_page = start.align_offset(4096);
        // SAFETY: The range lies in the buffer, and this advice changes neither its contents nor its protection.
        unsafe { libc::madvise(start.add(to_page).cast(), capacity - to_page, libc::MADV_HUGEPAGE) };
    }
    bytes
}

/// Extends this thread's heap for the next `bytes` of allocations, without touching them.
pub fn extend_heap(bytes: usize) {
    if bytes < 2 * HUGE_PAGE {
        return;
    }
    let half = bytes.min(MOST_KEPT) / 2;
    // glibc maps a large block apart from the heap until it has seen a larger one freed.
    drop(black_box(buffer(half + HUGE_PAGE / 2)));
    drop(black_box([buffer(half), buffer(half)]));
}
