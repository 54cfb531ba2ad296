//! What bootlift's machine back ends share: frequencies, liveness, register allocation and its
//! checker, frames and block layout.
//!
//! A back end selects instructions into a [`MachineFunc`], has the [`Allocator`] place its values,
//! and encodes the blocks in the order of a [`Layout`].

mod allocate;
mod check;
mod code;
mod frame;
mod frequency;
mod layout;
mod liveness;
mod machine;
mod reg;
mod usage;
mod wrap;

pub use allocate::{Allocation, Allocator, Edit};
pub use check::check_allocation;
pub use code::{Code, Reloc, RelocKind};
pub use frame::{Frame, FrameNeeds};
pub use frequency::Flow;
pub use layout::Layout;
pub use machine::{MachineFunc, MachineInst, Move, Operand, Place, Role};
pub use reg::{Reg, RegSet, Registers};
pub use usage::{STACK_ALIGN, Usage};
pub use wrap::{Crossing, Wrapping};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Spend a little more time for better code.
    pub optimize: bool,
    /// Neither align nor repeat code.
    pub for_size: bool,
    /// Write position-independent code.
    pub pic: bool,
    /// The code may end up in a shared library, where another file can replace an exported symbol.
    pub interposable: bool,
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
