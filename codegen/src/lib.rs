//! What bootlift's machine back ends share.

mod code;

pub use code::{Code, Reloc, RelocKind};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Spend a little more time for better code.
    pub optimize: bool,
    /// Neither align nor repeat code.
    pub for_size: bool,
    /// Write position-independent code.
    pub pic: bool,
    /// Run the allocation checker.
    pub verify: bool,
    pub cpu: Cpu,
    /// Allocate only this many registers of each class, to test the allocator under pressure.
    pub register_limit: Option<u8>,
}

/// The instructions that the output may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cpu {
    /// `x86-64-v2`.
    #[default]
    Baseline,
    /// `x86-64-v3`.
    V3,
}
