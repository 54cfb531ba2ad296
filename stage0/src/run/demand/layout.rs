//! Where a program that is compiled on demand has what an executable would not.
//!
//! It all lies between the executable and a module's memory, so code reaches it with 32 bits. The addresses are the
//! same in every run, which lets the cache keep the code as it is.
//!
//! ```text
//! SWITCH  the registers of the side that is not running
//! CODE    the routines that switch sides, a stub for each body and one for the farewell, then compiled bodies
//! BOOKS   the header; for each body its address, then its first waiting site; the function table; names and sites
//! ```

use crate::host::guest::PAGE;

pub const SWITCH: usize = CODE - PAGE;
pub const CODE: usize = 0x2000_0000;
/// On AArch64, as far as a call reaches.
pub const CODE_BYTES: usize = if cfg!(target_arch = "aarch64") { 128 << 20 } else { 384 << 20 };
pub const BOOKS: usize = 0x3800_0000;
pub const BOOKS_BYTES: usize = 128 << 20;

/// One side's registers: each of its integer ones at 8 times its number, and the rest behind those.
pub mod side {
    pub const VECTORS: usize = 256;
    pub const THREAD_POINTER: usize = 512;
    pub const SIGNAL_MASK: usize = 520;
    pub const STACK_POINTER: usize = 528;
    pub const BYTES: usize = 544;
}

pub const HOST: usize = SWITCH;
pub const GUEST: usize = HOST + side::BYTES;
/// The mask while the sides change.
pub const HELD_SIGNALS: usize = GUEST + side::BYTES;
/// The body that the guest wants, or the address at which it is to go on.
pub const MESSAGE: usize = HELD_SIGNALS + 8;
/// How many more calls may pass through stubs before their sites are patched.
pub const COUNTDOWN: usize = MESSAGE + 8;

/// The host's way into the guest, and an instruction that only returns.
pub const RESUME: usize = CODE;
pub const RETURN: usize = STUBS - STUB_BYTES;
pub const STUBS: usize = CODE + 2048;
pub const STUB_BYTES: usize = 16;

/// All in the books is a 32-bit word.
pub const WORD: usize = 4;
pub const BODY_COUNT: usize = BOOKS;
pub const DIRECTORY: usize = BOOKS + WORD;
pub const CODE_END: usize = BOOKS + 2 * WORD;
pub const BOOKS_END: usize = BOOKS + 3 * WORD;
pub const ADDRESSES: usize = BOOKS + 4 * WORD;
/// A start, a size and a name, as in the runtime's `function_table.h`.
pub const FUNCTION_ENTRY: usize = 3 * WORD;

pub fn stub(body: usize) -> usize {
    STUBS + STUB_BYTES * body
}

/// It holds zero until the body is compiled.
pub fn address_of(body: usize) -> usize {
    ADDRESSES + WORD * body
}

/// The parts whose place depends on the number of bodies.
#[derive(Clone, Copy)]
pub struct Layout {
    pub bodies: usize,
}

impl Layout {
    /// The number of the stub that tells the host of the program's end.
    pub fn farewell(self) -> usize {
        self.bodies
    }

    pub fn first_site_of(self, body: usize) -> usize {
        address_of(self.farewell() + 1 + body)
    }

    pub fn function_table(self) -> usize {
        self.first_site_of(self.bodies)
    }

    pub fn function_entry(self, nth: usize) -> usize {
        self.function_table() + WORD + FUNCTION_ENTRY * nth
    }
}
