//! Where Apple's convention for arm64 departs from the standard one.
//!
//! A named argument on the stack takes only its own size, a pair of registers may start at an odd one, and
//! every variable argument lies on the stack, in whole words.

use super::aapcs64::{Members, REGISTERS, STACK_ALIGN, demand};
use super::{Padding, Passing, Registers, Shape, VaList, WORD};
use crate::Type;

pub(super) const VA_LIST: VaList = VaList { tag: "__va_list", fields: &[("__next", true)], is_array: false };

/// The alignment on the stack of a value that is copied there whole.
pub(super) fn stack_align(align: u32) -> u32 {
    align.clamp(WORD, STACK_ALIGN)
}

pub(super) fn pass(registers: &mut Registers, shape: &Shape, members: Members) -> (Padding, Passing) {
    let Some(pieces) = members.pieces(shape.size) else {
        registers.integers += 1;
        return (Padding::default(), Passing::Reference);
    };
    let (count, is_float) = demand(&pieces);
    if registers.are_variable && count > 0 {
        return (Padding::default(), Passing::Memory);
    }
    let (used, ty) =
        if is_float { (&mut registers.floats, Type::F64) } else { (&mut registers.integers, Type::I64) };
    let free = REGISTERS.saturating_sub(*used);
    *used += count;
    if count <= free {
        return (Padding::default(), Passing::Pieces(pieces));
    }
    // Once their registers are used up, floats pack on the stack just as they do in the aggregate.
    (Padding { ty, count: free }, if is_float { Passing::Pieces(pieces) } else { Passing::Memory })
}
