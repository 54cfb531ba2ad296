//! Machine instructions between selection and encoding.
//!
//! Each names its registers by their position among its operands, which the allocator fills in. A
//! result is operand 0. A comparison always travels with its user, so the flags are live only between
//! the two halves of a sum.

pub use codegen::{Arg, Call, NO_ARG};
use ir::{SlotId, Sym, Trap, Type};

use crate::encode::{Access, Cc, Extend};

/// In place of an operand: the zero register.
pub const ZERO: Arg = NO_ARG - 1;

/// An instruction word, and the operands for its `FIELDS`.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub word: u32,
    pub args: [Arg; 4],
}

/// What an address counts from.
#[derive(Clone, Copy, Debug)]
pub enum Base {
    Reg(Arg),
    Slot(SlotId),
    /// The function's arguments on the stack.
    Incoming,
    /// The stack arguments of the next call.
    Outgoing,
}

#[derive(Clone, Copy, Debug)]
pub enum Amode {
    Offset(Base, i32),
    Indexed {
        base: Arg,
        index: Arg,
        extend: Extend,
        is_scaled: bool,
    },
    /// The heap's base, plus an unsigned `I32` unless that is `NO_ARG`, plus an offset.
    Heap(Arg, u32),
}

#[derive(Clone, Copy, Debug)]
pub enum Test {
    /// Sets the flags, and says which of them mean true.
    Flags(Form, Cc),
    /// Whether a register of this size is zero, or else whether it is not.
    Zero { arg: Arg, size: u32, holds_if_zero: bool },
    /// The same for one bit.
    Bit { arg: Arg, bit: u8, holds_if_zero: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Add,
    Exchange,
    /// The expected value is operand 3.
    CompareAndExchange,
}

#[derive(Clone, Copy, Debug)]
pub enum Inst {
    /// Defines the parameters that arrive in registers.
    Entry,
    Plain(Form),
    /// A comparison, and the instruction that reads its flags.
    Conditional(Form, Form),
    /// Operand 1 if the comparison gives this condition, else operand 2, in whole vector registers.
    SelectVector(Form, Cc),
    CopySign(Type),
    /// Copies the whole register of operand 1.
    CopyVector,
    /// The same, and then an instruction that reads its result.
    Update(Form),
    /// The bytes of operands 1 and 2 that those of operand 3 number.
    LookUpInPair,
    Access(Access, Arg, Amode),
    Address(Amode),
    /// The counter, if the size needs one, is operand 0.
    Copy {
        to: (Base, i32),
        from: (Base, i32),
        bytes: u32,
    },
    Clear {
        to: (Base, i32),
        bytes: u32,
    },
    /// Gives the old value at operand 1, and combines operand 2 into it.
    Atomic {
        op: Atomic,
        bytes: u32,
    },
    TlsAddr(Sym),
    /// The same, by asking the loader.
    TlsCall(Sym),
    Alloca,
    Call(Call),
    /// The number of an `Asm` in `Selection::asms`.
    Asm(u32),
    TrapIf(Test, Trap),

    Jump,
    Branch(Test),
    /// The index is operand 0.
    Switch {
        is_bounded: bool,
    },
    Return,
    TailCall(Call),
    Trap(Trap),
    Unreachable,
}
