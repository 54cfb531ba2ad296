//! The registers, and their roles under AAPCS64. `x18` belongs to the platform and is never touched.

use codegen::{Convention, Reg, RegSet};

/// Holds the callee of an indirect call.
pub const CALLEE: Reg = Reg(9);
/// Free for use inside one machine instruction or move, mostly for offsets and constants.
pub const X16: u8 = 16;
/// As free as `x16`, but for data, and for a pointer into the heap that later accesses may reuse.
pub const X17: u8 = 17;
/// Holds the heap's base in lifted functions.
pub const HEAP: Reg = Reg(28);
pub const FP: u8 = 29;
pub const LR: u8 = 30;
/// The instruction decides which of the two its register 31 is.
pub const SP: u8 = 31;
pub const ZR: u8 = 31;
/// The vector register that is free for use inside one machine instruction or move.
pub const V30: u8 = 30;
pub const CYCLE_SCRATCH: Reg = Reg::float(31);

/// Of each class.
pub const ARG_COUNT: u8 = 8;

pub const AAPCS64: Convention = Convention {
    int_args: &[Reg(0), Reg(1), Reg(2), Reg(3), Reg(4), Reg(5), Reg(6), Reg(7)],
    float_args: ARG_COUNT,
    int_results: [Reg(0), Reg(1)],
    result_address: Some(Reg(8)),
};

const fn range(first: Reg, last: Reg) -> RegSet {
    RegSet((2 << last.0) - (1 << first.0))
}

pub const PRESERVED_FLOATS: RegSet = range(Reg::float(8), Reg::float(15));
pub const PRESERVED: RegSet = RegSet(range(Reg(19), HEAP).0 | PRESERVED_FLOATS.0);
pub const USABLE: RegSet =
    RegSet(range(Reg(0), Reg(15)).0 | PRESERVED.0 | range(Reg::float(0), Reg::float(V30 - 1)).0);
/// What the function that finds a thread-local on macOS, or in a shared library, may change, beside the scratch registers.
pub const TLS_CLOBBERS: RegSet = RegSet::of(&[Reg(0), Reg(9)]);

/// Where the float registers start in a variadic function's save area, and the area's size.
pub const SAVED_FLOATS: u32 = 8 * ARG_COUNT as u32;
pub const SAVE_AREA_BYTES: u32 = SAVED_FLOATS + 16 * ARG_COUNT as u32;

pub fn first_registers(limit: u8) -> RegSet {
    const FEWEST_UNPRESERVED: u8 = 4;
    let (preserved, others) = ((limit / 3).min(7), (limit - limit / 3).clamp(FEWEST_UNPRESERVED, 16));
    range(Reg(0), Reg(others - 1))
        | range(Reg(19), Reg(19 + preserved))
        | range(Reg::float(0), Reg::float(others - 1))
        | range(Reg::float(8), Reg::float(8 + preserved))
}
