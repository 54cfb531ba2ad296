//! The intermediate representation of bootlift: SSA with block parameters, over machine types.
//!
//! [`Op`] defines the operations, [`Func`] and [`Module`] hold them, and front ends write them
//! through a [`Builder`].

pub mod abi;
pub mod binary;
mod builder;
pub mod canary;
mod cfg;
mod constants;
mod edit;
mod eval;
mod frequencies;
mod func;
mod ids;
mod inst;
mod loops;
pub mod machine;
pub mod merge;
mod module;
mod op;
mod pool;
mod slot;
pub mod source;
mod ssa;
mod switch;
pub mod text;
mod vector;
mod verify;
mod view;

pub use builder::{Builder, MAX_FUNCTION_SIZE, TooLarge, near_offset};
pub use cfg::{Cfg, Pred};
pub use edit::{Copier, Editor, NewBody, OldBodies, Twins, Version};
pub use eval::{compare, evaluate};
pub use frequencies::Frequencies;
pub use func::{AsmOperand, AsmPlace, Attributes, BlockData, Edge, Func, InlineAsm, Inlining, Span};
pub use ids::{Block, EdgeId, SigId, SlotId, Sym, Value};
pub use inst::{
    AT_LEAST, AT_RUN_TIME, CATCHES, Cond, EXCLUSIVE, FloatCond, Hint, Inst, Mem, NO_SIGNED_WRAP, NONZERO,
    OF_MEMBER, POINTER, Region, Rmw, STATIC_BLOCK, Trap, WHOLE_FUNCTION, WITHIN_FIRST, WITHIN_SECOND, Width,
};
pub use loops::Loops;
pub use module::{
    Conv, Data, Decls, FileAsm, HeapBase, Hook, Linkage, MachineCode, Module, Param, Pointer, Reach,
    Signature, Symbol, SymbolKind, Touched, UNWIND,
};
pub use op::{Kind, Op};
pub use platform::{
    Arch, Costs, Cpu, Extension, Extensions, Feature, IS_WHOLE, SEED, System, Target, Type, low_mask,
};
pub use pool::Pool;
pub use slot::{Holds, Lifetime, Protector, Slot};
pub use ssa::{Ssa, Var};
pub use switch::Case;
pub use vector::{Lanes, VectorOp};
pub use verify::{verify, verify_module};
pub use view::{Access, Call};

/// Makes a reused table at least `len` long. The entries that it has keep what they hold.
#[inline]
pub fn lengthen<T: Clone>(table: &mut Vec<T>, len: usize, value: T) {
    if table.len() < len {
        table.resize(len, value);
    }
}

/// Makes a reused table hold `len` copies of `value`.
#[inline]
pub fn refill<T: Clone>(table: &mut Vec<T>, len: usize, value: T) {
    table.clear();
    table.resize(len, value);
}
