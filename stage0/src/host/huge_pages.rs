//! Asks Linux for huge pages where much memory is about to be filled.
//!
//! On a large C file, the faults of small pages take a fifth of the compile. glibc extends a thread's heap a page
//! at a time, so the kernel never sees a range that a huge page would fit. All here is advice: under another
//! allocator or kernel it changes nothing.

use std::hint::black_box;
use std::mem::MaybeUninit;

const HUGE_PAGE: usize = 2 << 20;
/// The largest block that glibc will take from a heap, less room for its header.
const LARGEST_BLOCK: usize = 31 << 20;
/// What glibc keeps of a heap's free end, once it has seen such a block.
const MOST_KEPT: usize = 2 * LARGEST_BLOCK - HUGE_PAGE;

fn advise(memory: &mut [MaybeUninit<u8>]) {
    if memory.len() >= HUGE_PAGE {
        let to_page = memory.as_ptr().align_offset(4096);
        let pages = &mut memory[to_page..];
        // SAFETY: the range is that of `pages`, and this advice changes neither its contents nor its protection.
        unsafe { libc::madvise(pages.as_mut_ptr().cast(), pages.len(), libc::MADV_HUGEPAGE) };
    }
}

/// An empty buffer with this capacity, all of which the caller will fill.
pub fn buffer(capacity: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    if bytes.try_reserve_exact(capacity).is_ok() {
        advise(bytes.spare_capacity_mut());
    }
    bytes
}

/// Memory that we can do without. It does not come from Rust's allocator, whose failure ends the executable.
struct Block(*mut libc::c_void);

impl Block {
    fn new(size: usize) -> Block {
        // SAFETY: `malloc` takes any size.
        let start = unsafe { libc::malloc(size) };
        if !start.is_null() {
            // SAFETY: these are the bytes just allocated, which nothing else refers to.
            advise(unsafe { std::slice::from_raw_parts_mut(start.cast(), size) });
        }
        Block(start)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the pointer is null or came from `malloc`, and this is its only owner.
        unsafe { libc::free(self.0) };
    }
}

/// Extends this thread's heap for the next `bytes` of allocations, without touching them.
pub fn extend_heap(bytes: usize) {
    if bytes < 2 * HUGE_PAGE {
        return;
    }
    let half = bytes.min(MOST_KEPT) / 2;
    // glibc maps a large block apart from the heap until it has seen a larger one freed.
    drop(black_box(Block::new(half + HUGE_PAGE / 2)));
    drop(black_box([Block::new(half), Block::new(half)]));
}
