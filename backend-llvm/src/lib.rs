//! Prints bootlift's IR as the text of LLVM modules, one for each part of a [`Program`], and [`join`]s their objects.
//!
//! The text states only what the IR guarantees, and is the same for the same module. `docs/llvm.md` says
//! how each of wasm's rules is kept from LLVM's optimizer.

mod aliasing;
mod data;
mod debug;
mod function;
mod library;
mod module;
mod names;
mod objects;
mod outline;
mod pointers;
mod probe;
mod profile;
mod program;
mod split;
mod strict;
mod unwind;
mod writer;

use ir::Cpu;
use ir::{Func, Op};

pub use library::is_known_routine;
pub use names::Names;
pub use objects::{Compiled, join};
pub use program::Program;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Addressing {
    /// The code lies at a fixed address, and so does all that it names.
    #[default]
    Fixed,
    Relative,
    /// Relative, and another library's definition may take the place of a visible one.
    Interposable,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub cpu: Cpu,
    pub addressing: Addressing,
    /// It goes straight into an executable, and not into an object file that could end up anywhere.
    pub is_executable: bool,
    pub for_size: bool,
    /// Tell a debugger of the source.
    pub debug: bool,
    /// Assumes nothing about functions that have the C library's names.
    pub no_builtins: bool,
    /// Nothing looks at a lifted module after a trap.
    pub traps_end_program: bool,
    /// No lifted function is inlined, so a backtrace names them all.
    pub exact_backtraces: bool,
    /// The most instructions in a part, unless one function has more. Without it there is one part.
    pub part_size: Option<u32>,
    /// A part gets copies of what it might inline.
    pub inlines: bool,
}

pub struct Printed {
    pub text: String,
    pub names: Names,
}

/// Prepares a function that bootlift has optimized as C. That may have moved an operation to where it
/// overflows, which gives some integer here but would be poison to LLVM.
pub fn forget_assumptions(func: &mut Func) {
    func.edit().change_all(|inst| match inst.op {
        Op::Add | Op::Sub | Op::Mul => Some(inst.with_aux(inst.aux & !ir::NO_SIGNED_WRAP)),
        Op::Clz | Op::Ctz => Some(inst.with_aux(inst.aux & !ir::NONZERO)),
        _ => None,
    });
}
