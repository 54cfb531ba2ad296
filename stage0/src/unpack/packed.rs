//! Where a seed finds its packed data. `pack-seed/main.rs`, which packs it, has this file too.

/// At the far end of the stack, which is not yet in use.
pub const ADDRESS: usize = 16;

/// The address and the length of the data, and the length of the LZMA stream that follows.
pub type Header = [u32; 3];
