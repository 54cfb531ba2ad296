//! The rules of the Procedure Call Standard for the Arm 64-bit Architecture, and of its appendix on
//! variable arguments.

use super::{MAX_PIECES, Padding, Passing, Piece, Pieces, Registers, Shape, VaList, WORD};
use crate::Type;

/// How many registers of each class carry arguments.
pub(super) const REGISTERS: u32 = 8;
pub const STACK_ALIGN: u32 = 16;

pub(super) const VA_LIST: VaList = VaList {
    tag: "__va_list",
    fields: &[
        ("__stack", true),
        ("__gr_top", true),
        ("__vr_top", true),
        ("__gr_offs", false),
        ("__vr_offs", false),
    ],
    is_array: false,
};
/// Where the list's fields are.
pub const STACK: i32 = 0;
pub const INTEGER_TOP: i32 = 8;
pub const FLOAT_TOP: i32 = 16;
pub const INTEGER_OFFSET: i32 = 24;
pub const FLOAT_OFFSET: i32 = 28;

/// Finds out whether a value is homogeneous: up to four floats or short vectors of one kind, with no gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Members {
    None,
    /// Each takes `bytes` of a `ty`. `present` has a bit for each multiple of that at which one lies.
    Floats {
        ty: Type,
        bytes: u32,
        present: u8,
    },
    Mixed,
}

impl Members {
    pub(super) fn new(size: u32) -> Members {
        if size > MAX_PIECES as u32 * Type::F128.bytes() { Members::Mixed } else { Members::None }
    }

    pub(super) fn add_scalar(&mut self, offset: u32, bytes: u32, ty: Type) {
        let index = offset / bytes;
        let fits = !ty.is_int() && offset.is_multiple_of(bytes) && index < MAX_PIECES as u32;
        self.add_part(if fits { Members::Floats { ty, bytes, present: 1 << index } } else { Members::Mixed });
    }

    pub(super) fn add_part(&mut self, part: Members) {
        *self = match (*self, part) {
            (Members::None, members) | (members, Members::None) => members,
            (
                Members::Floats { ty, bytes, present },
                Members::Floats { ty: other, bytes: size, present: more },
            ) if (ty, bytes) == (other, size) => Members::Floats { ty, bytes, present: present | more },
            _ => Members::Mixed,
        };
    }

    /// The registers that hold a value of `size` bytes, unless it is too large for any.
    pub(super) fn pieces(self, size: u32) -> Option<Pieces> {
        let (ty, step) = match self {
            Members::Floats { ty, bytes, present } if present.count_ones() * bytes == size => {
                (if bytes == WORD { Type::F64 } else { ty }, bytes)
            }
            _ if size > 2 * WORD => return None,
            _ => (Type::I64, WORD),
        };
        Some(std::array::from_fn(|index| {
            let offset = index as u32 * step;
            let bytes = size.saturating_sub(offset).min(step);
            let ty = if ty.is_int() && bytes <= Type::I32.bytes() { Type::I32 } else { ty };
            (bytes > 0).then_some(Piece { offset, bytes, ty })
        }))
    }
}

/// How many registers the pieces take, and whether those are float registers.
pub fn demand(pieces: &Pieces) -> (u32, bool) {
    (pieces.iter().flatten().count() as u32, pieces[0].is_some_and(|piece| !piece.ty.is_int()))
}

/// Whether the value takes two integer registers, of which the first must be even.
pub fn is_aligned_pair(shape: &Shape, pieces: &Pieces) -> bool {
    shape.align == STACK_ALIGN && demand(pieces) == (2, false)
}

/// Once an aggregate has gone to the stack, no later argument gets a register of its class.
pub(super) fn pass(registers: &mut Registers, shape: &Shape, members: Members) -> (Padding, Passing) {
    let Some(pieces) = members.pieces(shape.size) else {
        registers.integers += 1;
        return (Padding::default(), Passing::Reference);
    };
    let (count, is_float) = demand(&pieces);
    let (used, ty) =
        if is_float { (&mut registers.floats, Type::F64) } else { (&mut registers.integers, Type::I64) };
    let before = REGISTERS.min(*used);
    let first = if is_aligned_pair(shape, &pieces) { before.next_multiple_of(2) } else { before };
    *used = REGISTERS.min(first + count);
    if first + count > REGISTERS {
        return (Padding { ty, count: REGISTERS - before }, Passing::Memory);
    }
    (Padding { ty, count: first - before }, Passing::Pieces(pieces))
}
