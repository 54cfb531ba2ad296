//! The registers, and where the System V convention puts arguments and results.

use codegen::{Convention, Reg, RegSet};

pub const RAX: Reg = Reg(0);
pub const RCX: Reg = Reg(1);
pub const RDX: Reg = Reg(2);
pub const RBX: Reg = Reg(3);
pub const RSP: Reg = Reg(4);
pub const RBP: Reg = Reg(5);
pub const RSI: Reg = Reg(6);
pub const RDI: Reg = Reg(7);
pub const R11: Reg = Reg(11);
/// Holds the heap's base in lifted functions, where that is not fixed.
pub const HEAP: Reg = Reg(15);
/// Free for use inside one machine instruction or move.
pub const SCRATCH: Reg = Reg::float(15);
pub const CYCLE_SCRATCH: Reg = Reg::float(14);

pub const INT_ARGS: [Reg; 6] = [RDI, RSI, RDX, RCX, Reg(8), Reg(9)];
pub const FLOAT_ARG_COUNT: u8 = 8;

/// An `F80` result passes through its register on its way to the x87 stack.
pub const SYSTEM_V: Convention = Convention {
    int_args: &INT_ARGS,
    float_args: FLOAT_ARG_COUNT,
    int_results: [RAX, RDX],
    result_address: None,
};

const ALL: RegSet = RegSet(0xffff << 32 | 0xffff);
pub const PRESERVED: RegSet = RegSet::of(&[RBX, Reg(12), Reg(13), Reg(14), Reg(15)]);
pub const USABLE: RegSet = RegSet(ALL.0 & !RegSet::of(&[RSP, RBP, SCRATCH, CYCLE_SCRATCH]).0);
pub const CALL_CLOBBERS: RegSet = RegSet(USABLE.0 & !PRESERVED.0);

/// Where the float registers start in a variadic function's save area, and the area's size.
pub const SAVED_FLOATS: u32 = 8 * INT_ARGS.len() as u32;
pub const SAVE_AREA_BYTES: u32 = SAVED_FLOATS + 16 * FLOAT_ARG_COUNT as u32;

pub fn first_registers(limit: u8) -> RegSet {
    const FEWEST_INTEGERS: u8 = 6;
    const FEWEST_FLOATS: u8 = 4;
    let integers =
        [RAX, RBX, RCX, Reg(12), RDX, Reg(10), RSI, RDI, Reg(13), Reg(8), Reg(9), R11, Reg(14), HEAP];
    let count = usize::from(limit.max(FEWEST_INTEGERS)).min(integers.len());
    RegSet::of(&integers[..count]) | RegSet(((1 << limit.clamp(FEWEST_FLOATS, 16)) - 1) << 32)
}
