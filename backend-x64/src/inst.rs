//! Machine instructions between selection and encoding.
//!
//! Each names its registers by their position among its operands, which the allocator fills in. A
//! result is operand 0. Several stand for short sequences: a comparison always travels with its
//! user, so the flags are live only from one `Carrying` to the next.

pub use codegen::{Arg, NO_ARG};
use ir::{Cond, Op, SlotId, Sym, Trap, Type, Value};

use crate::encode::{BYTE_REG, BYTE_RM, Opcode, Size};
use crate::packed::Packed;

/// What an address counts from, beside its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    None,
    Sym(Sym),
    /// This and the rest take the place of a base register.
    Slot(SlotId),
    /// The function's arguments on the stack.
    Incoming,
    /// The stack arguments of the next call.
    Outgoing,
    Heap,
}

#[derive(Clone, Copy, Debug)]
pub struct Amode {
    pub anchor: Anchor,
    pub base: Arg,
    pub index: Arg,
    pub scale: u8,
    pub disp: i32,
}

impl Amode {
    pub fn anchored(anchor: Anchor, disp: i32) -> Amode {
        Amode { anchor, base: NO_ARG, index: NO_ARG, scale: 0, disp }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Src {
    /// A register, or a spill slot if the operand allows one.
    Arg(Arg),
    Imm(i32),
    Mem(Amode),
    /// A constant, read from behind the function's code.
    Literal(Value),
}

/// A condition code. Each differs from its negation in the lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cc(pub u8);

impl Cc {
    pub const NO_OVERFLOW: Cc = Cc(1);
    pub const BELOW: Cc = Cc(2);
    pub const ABOVE_OR_EQUAL: Cc = Cc(3);
    pub const EQUAL: Cc = Cc(4);
    pub const NOT_EQUAL: Cc = Cc(5);
    pub const BELOW_OR_EQUAL: Cc = Cc(6);
    pub const ABOVE: Cc = Cc(7);
    pub const SIGN: Cc = Cc(8);
    pub const NO_SIGN: Cc = Cc(9);
    pub const PARITY: Cc = Cc(10);
    pub const NO_PARITY: Cc = Cc(11);
    /// Equal and ordered, which takes two tests, as does its negation.
    pub const FLOAT_EQUAL: Cc = Cc(16);
    pub const FLOAT_NOT_EQUAL: Cc = Cc(17);

    pub fn of(cond: Cond) -> Cc {
        Cc([4, 5, 12, 13, 15, 14, 2, 3, 7, 6][cond as usize])
    }

    pub fn negated(self) -> Cc {
        Cc(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestKind {
    Compare,
    /// `test left, right`.
    Mask,
    /// `bt left, right`.
    Bit,
    Float(Type),
    /// `ptest left, left`.
    Vector(Type),
}

/// Sets the flags, and says which of them mean true.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub kind: TestKind,
    pub size: Size,
    pub cc: Cc,
    pub left: Src,
    pub right: Src,
}

/// The arithmetic that shares one encoding, by opcode extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alu {
    Add = 0,
    Or = 1,
    Adc = 2,
    Sbb = 3,
    And = 4,
    Sub = 5,
    Xor = 6,
    Cmp = 7,
}

impl Alu {
    pub fn commutes(self) -> bool {
        !matches!(self, Alu::Sub | Alu::Sbb | Alu::Cmp)
    }
}

/// By opcode extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Rotl = 0,
    Rotr = 1,
    Left = 4,
    RightU = 5,
    RightS = 7,
}

/// The one-operand group of opcode `f7`, by extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not = 2,
    Neg = 3,
    MulU = 4,
    MulS = 5,
    DivU = 6,
    DivS = 7,
}

/// Where a vector instruction has its operands, beside its `src`.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Unary,
    /// Has a `left`.
    Binary,
    /// By an immediate, with this opcode extension.
    Shift(u8),
    /// Writes a part of this operand to `src`.
    Extract(Arg),
    /// Adds the product of operand 2 and `src` to its `left`.
    Accumulate,
    /// As `Binary`, with a mask in this operand.
    Blend(Arg),
    /// Writes to `src` the lanes of operand 0 that operand 1 picks.
    MaskedStore,
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub to: codegen::Call,
    /// For a variadic callee, how many float registers hold arguments.
    pub float_args: Option<u8>,
    /// Which of `eax` (bit 0) and `edx` (bit 1) to zero-extend afterward.
    pub extends: u8,
    /// How many results come back on the x87 stack.
    pub x87_results: u8,
    /// Whether an argument is in the upper half of a register.
    pub passes_wide: bool,
}

/// Where there is a `left`, it is operand 1, and is first copied to the result.
#[derive(Clone, Copy, Debug)]
pub enum Inst {
    /// Defines the parameters that arrive in registers.
    Entry,
    /// `opcode result, src`: loads, extensions, `lea` and the like.
    Plain {
        opcode: Opcode,
        size: Size,
        src: Src,
    },
    Store {
        opcode: Opcode,
        size: Size,
        to: Amode,
        src: Src,
    },
    Alu {
        op: Alu,
        size: Size,
        right: Src,
    },
    /// One that leaves a carry for the next, or takes that in. A comparison has no result.
    Carrying {
        op: Alu,
        size: Size,
        right: Src,
    },
    /// `mulx`, whose results are the upper and the lower half.
    MulBoth {
        size: Size,
        right: Src,
    },
    /// Combines into memory.
    AluInPlace {
        op: Alu,
        size: Size,
        to: Amode,
        right: Src,
    },
    Mul {
        size: Size,
        left: Src,
        right: Src,
    },
    AndNot {
        size: Size,
        right: Src,
    },
    /// The count is an immediate or a register.
    Shift {
        op: Shift,
        size: Size,
        count: Src,
    },
    Unary {
        op: Unary,
        size: Size,
    },
    /// Multiplies or divides `rdx:rax`.
    Wide {
        op: Unary,
        size: Size,
        right: Src,
    },
    /// `bsr` or `bsf`, made to count zeros.
    CountZeros {
        leading: bool,
        size: Size,
        may_be_zero: bool,
    },
    Bswap(Size),
    SetCc(Test),
    /// Operand 1 if the test holds, else operand 2.
    Select {
        test: Test,
        ty: Type,
    },

    Sse {
        opcode: Opcode,
        commutes: bool,
        right: Src,
    },
    /// Writes only the low lane, so the result is cleared first. `mode` is for the roundings.
    SseUnary {
        opcode: Opcode,
        size: Size,
        src: Src,
        mode: Option<u8>,
    },
    /// `movd` or `movq` to an integer register.
    FloatBits(Size),
    /// A float operation of the IR that takes a sequence. Its temporary, if any, is last.
    FloatSequence {
        op: Op,
        from: Type,
        to: Type,
    },
    Vector {
        op: Packed,
        shape: Shape,
        src: Src,
        imm: Option<u8>,
    },
    /// Copies the whole register of operand 1.
    CopyVector,
    X87 {
        op: Op,
        from: Type,
        to: Type,
    },

    /// The temporary, if the size needs one, is operand 0.
    Copy {
        to: Amode,
        from: Amode,
        bytes: u32,
    },
    Clear {
        to: Amode,
        bytes: u32,
    },
    /// `xadd`, `xchg` or `cmpxchg` of the register `value`.
    Atomic {
        opcode: Opcode,
        size: Size,
        to: Amode,
        value: Arg,
    },
    Fence,
    Prefetch(Amode),
    TlsAddr(Sym),
    /// The same, by asking the loader.
    TlsCall(Sym),
    Alloca,
    StackSave,
    StackRestore,
    FrameAddress,
    Call(Call),
    /// The number of an `Asm` in `Selection::asms`.
    Asm(u32),
    TrapIf(Test, Trap),

    Jump,
    Branch(Test),
    /// The index is operand 0. Position-independent code has two temporaries after it.
    Switch {
        is_bounded: bool,
    },
    Return {
        x87_results: u8,
    },
    TailCall(Call),
    Trap(Trap),
    Unreachable,
}

pub const MOV_LOAD: Opcode = Opcode::one(0x8b);
pub const MOV_STORE: Opcode = Opcode::one(0x89);
pub const LEA: Opcode = Opcode::one(0x8d);
pub const MOVZX8: Opcode = Opcode::two(0xb6).on_bytes(BYTE_RM);
pub const MOVZX16: Opcode = Opcode::two(0xb7);
pub const MOVSX8: Opcode = Opcode::two(0xbe).on_bytes(BYTE_RM);
pub const MOVSX16: Opcode = Opcode::two(0xbf);
pub const MOVSX32: Opcode = Opcode::one(0x63);
pub const POPCNT: Opcode = Opcode::two(0xb8).prefixed(0xf3);
pub const TZCNT: Opcode = Opcode::two(0xbc).prefixed(0xf3);
pub const LZCNT: Opcode = Opcode::two(0xbd).prefixed(0xf3);
pub const XCHG: Opcode = Opcode::one(0x87);
pub const XADD: Opcode = Opcode::two(0xc1);
pub const CMPXCHG: Opcode = Opcode::two(0xb1);
pub const MOVAPS: Opcode = Opcode::two(0x28).sse(false);
pub const MOVD_TO_FLOAT: Opcode = Opcode::two(0x6e).prefixed(0x66).sse(false);
pub const MOVD_TO_INT: Opcode = Opcode::two(0x7e).prefixed(0x66).sse(false);
pub const ANDPS: Opcode = Opcode::two(0x54).sse(true);
pub const ORPS: Opcode = Opcode::two(0x56).sse(true);
pub const XORPS: Opcode = Opcode::two(0x57).sse(true);

/// In the immediate of a rounding.
pub const NO_INEXACT: u8 = 8;

/// The second opcode bytes of the scalar SSE instructions, for [`scalar`].
pub mod sse {
    pub const LOAD: u8 = 0x10;
    pub const STORE: u8 = 0x11;
    pub const FROM_INT: u8 = 0x2a;
    pub const TO_INT: u8 = 0x2c;
    pub const SQRT: u8 = 0x51;
    pub const ADD: u8 = 0x58;
    pub const MUL: u8 = 0x59;
    pub const CONVERT: u8 = 0x5a;
    pub const SUB: u8 = 0x5c;
    pub const MIN: u8 = 0x5d;
    pub const DIV: u8 = 0x5e;
    pub const MAX: u8 = 0x5f;
}

/// The `ss` or `sd` form of an SSE instruction, or for a larger type the `ps` form.
pub fn scalar(byte: u8, ty: Type) -> Opcode {
    let updates = !matches!(byte, sse::LOAD | sse::STORE | sse::TO_INT);
    Opcode::two(byte).sse(updates).widened_if(ty == Type::V256).prefixed(match ty {
        Type::F32 => 0xf3,
        Type::F64 => 0xf2,
        _ => 0,
    })
}

/// The operand size for a value of type `ty`. SSE instructions go by `Size::Long`.
#[inline]
pub fn size_of(ty: Type) -> Size {
    if ty == Type::I64 { Size::Quad } else { Size::Long }
}

pub fn load_opcode(ty: Type) -> Opcode {
    if ty.is_int() { MOV_LOAD } else { scalar(sse::LOAD, ty) }
}

pub fn store_opcode(ty: Type, size: Size) -> Opcode {
    if ty.is_int() { MOV_STORE.sized(size, BYTE_REG) } else { scalar(sse::STORE, ty) }
}

/// The sign bit of a float of type `ty`.
pub fn sign_bit(ty: Type) -> u128 {
    1 << if ty == Type::F80 { 79 } else { ty.bits() - 1 }
}
