//! What bootlift's machine back ends share: the walk that selects instructions, frequencies, liveness,
//! register allocation and its checker, frames, block layout and the sizing of jumps.
//!
//! A back end is a [`Machine`], which [`Backend`] leads through the phases. It selects instructions
//! into a [`MachineFunc`], the [`Allocator`] places their values, and it encodes the blocks in the order
//! of a [`Layout`]. [`object`] then hands the functions, with their module's data, to the linker.

mod allocate;
pub mod asm;
mod backend;
mod check;
mod code;
mod constants;
mod convention;
pub mod dwarf;
mod emit;
mod finished;
mod flow;
mod frame;
mod layout;
pub mod listing;
mod liveness;
mod machine;
mod object;
mod reg;
mod select;
mod shuffle;
mod unwind;
mod usage;
mod wrap;

use ir::{Linkage, Symbol};

pub use allocate::{Allocation, Allocator, Edit};
pub use backend::{Backend, Machine};
pub use check::check_allocation;
pub use code::{Code, Reloc, TLS_FINDER};
pub use convention::{Arguments, Convention, Location};
pub use emit::{
    Buffer, Edges, Emit, Encoding, Label, MAX_UNROLLED_BYTES, Naming, Plan, Position, Transfer, Written,
    pieces,
};
pub use flow::Flow;
pub use frame::{Descent, FRAME_RECORD_BYTES, Frame, FrameNeeds, PAGE};
pub use ir::Cpu;
pub use layout::Layout;
pub use link::{RelocKind, aarch64};
pub use liveness::Budget;
pub use machine::{MachineFunc, MachineInst, Move, Operand, Place, Role};
pub use object::object;
pub use reg::{Reg, RegSet, Registers};
pub use select::{
    Arg, Asm, AsmArg, Call, Carrying, NO_ARG, Select, SelectAsm, SelectCalls, SelectLanes, Selection, Walk,
};
pub use shuffle::{Shuffle, Weave};
pub use usage::{STACK_ALIGN, Usage};
pub use wrap::{Crossing, Wrapping};

/// Makes a back end's newtype stand for the type of this crate to which it adds methods.
#[macro_export]
macro_rules! extends {
    ($newtype:ident $(<$life:lifetime>)? => $inner:ty) => {
        impl$(<$life>)? std::ops::Deref for $newtype$(<$life>)? {
            type Target = $inner;

            #[inline]
            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl$(<$life>)? std::ops::DerefMut for $newtype$(<$life>)? {
            #[inline]
            fn deref_mut(&mut self) -> &mut $inner {
                &mut self.0
            }
        }
    };
}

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
    /// Ask the loader where each thread-local is, as an ELF library must if it is to be loaded at any time.
    pub dynamic_tls: bool,
    /// Run the allocation checker.
    pub verify: bool,
    /// Note what a debugger needs to know of the code.
    pub debug: bool,
    pub cpu: Cpu,
    /// Allocate only this many registers of each class, to test the allocator under pressure. Zero also
    /// leaves liveness next to no budget.
    pub register_limit: Option<u8>,
}

impl Options {
    fn for_func(self, func: &ir::Func) -> Options {
        let cpu = if func.attributes.is_wide_twin { Cpu::V3 } else { self.cpu };
        Options { cpu: func.attributes.extensions.raise(cpu), ..self }
    }

    /// Whether it takes a call to find the thread-local of this `TlsAddr`.
    pub fn calls_for(self, address: &ir::Inst, target: ir::Target) -> bool {
        self.dynamic_tls && address.aux & ir::STATIC_BLOCK == 0 || target.system() == ir::System::Macos
    }

    /// Whether the symbol's distance from the code is known at link time.
    pub fn is_near(self, symbol: &Symbol) -> bool {
        !self.pic
            || match symbol.linkage {
                _ if symbol.is_indirect => false,
                Linkage::Internal => true,
                Linkage::Export | Linkage::Weak => symbol.hidden || !self.interposable,
                Linkage::Import => symbol.hidden,
                Linkage::WeakImport => false,
            }
    }
}
