//! The registers, and where the System V convention puts arguments and results.

use codegen::{Reg, RegSet};
use ir::{Param, Type};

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
/// Breaks cycles of moves.
pub const CYCLE_SCRATCH: Reg = Reg::float(14);

pub const INT_ARGS: [Reg; 6] = [RDI, RSI, RDX, RCX, Reg(8), Reg(9)];
pub const FLOAT_ARG_COUNT: u8 = 8;

const ALL: RegSet = RegSet(0xffff << 32 | 0xffff);
pub const PRESERVED: RegSet = RegSet::of(&[RBX, Reg(12), Reg(13), Reg(14), Reg(15)]);
pub const USABLE: RegSet = RegSet(ALL.0 & !RegSet::of(&[RSP, RBP, SCRATCH, CYCLE_SCRATCH]).0);
pub const CALL_CLOBBERS: RegSet = RegSet(USABLE.0 & !PRESERVED.0);

/// Where the float registers start in a variadic function's save area, and the area's size.
pub const SAVED_FLOATS: u32 = 8 * INT_ARGS.len() as u32;
pub const SAVE_AREA_BYTES: u32 = SAVED_FLOATS + 16 * FLOAT_ARG_COUNT as u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Reg(Reg),
    /// This many bytes into the arguments on the stack.
    Stack(u32),
}

/// Hands out the places of a call's arguments, first to last.
#[derive(Clone, Copy, Default)]
pub struct Arguments {
    pub ints: u8,
    pub floats: u8,
    pub stack_bytes: u32,
}

impl Arguments {
    pub fn of(params: &[Param]) -> Arguments {
        let mut arguments = Arguments::default();
        for &param in params {
            arguments.place(param);
        }
        arguments
    }

    #[inline]
    pub fn place(&mut self, param: Param) -> Location {
        let (size, align) = match param {
            Param::Value(ty) if ty.is_int() && usize::from(self.ints) < INT_ARGS.len() => {
                self.ints += 1;
                return Location::Reg(INT_ARGS[usize::from(self.ints) - 1]);
            }
            Param::Value(ty) if !ty.is_int() && ty != Type::F80 && self.floats < FLOAT_ARG_COUNT => {
                self.floats += 1;
                return Location::Reg(Reg::float(self.floats - 1));
            }
            Param::Value(ty) => (ty.bytes(), ty.bytes()),
            Param::Copied { size, align } => (size, align),
            Param::ResultAddress => return self.place(Param::Value(Type::I64)),
        };
        let offset = self.stack_bytes.next_multiple_of(align.max(8));
        self.stack_bytes = offset.saturating_add(size.next_multiple_of(8)).min(1 << 30);
        Location::Stack(offset)
    }
}

/// The register of result number `index`. An `F80` passes through it on its way to the x87 stack.
pub fn result_reg(results: &[Type], index: usize) -> Reg {
    let is_int = results[index].is_int();
    let earlier = results[..index].iter().filter(|ty| ty.is_int() == is_int).count();
    if is_int { [RAX, RDX][earlier] } else { Reg::float(earlier as u8) }
}

/// A few registers of each class, for testing the allocator under pressure. Never fewer than the
/// instruction with the most operands needs.
pub fn first_registers(limit: u8) -> RegSet {
    const FEWEST_INTEGERS: u8 = 6;
    const FEWEST_FLOATS: u8 = 3;
    let integers =
        [RAX, RBX, RCX, Reg(12), RDX, Reg(10), RSI, RDI, Reg(13), Reg(8), Reg(9), R11, Reg(14), HEAP];
    let count = usize::from(limit.max(FEWEST_INTEGERS)).min(integers.len());
    RegSet::of(&integers[..count]) | RegSet(((1 << limit.clamp(FEWEST_FLOATS, 16)) - 1) << 32)
}
