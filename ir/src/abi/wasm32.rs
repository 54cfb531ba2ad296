//! Takes a variable argument from the buffer that the wasm back end fills.

use platform::abi::{Pieces, Shape};

use super::round_up;
use crate::{Builder, Mem, Op, Type, Value};

/// The least that a variable argument takes in its buffer.
const SLOT: u32 = 4;

/// Each value is aligned to its own size, and so a 128-bit integer to that of its halves.
pub(super) fn next_by_value(builder: &mut Builder, list: Value, shape: &Shape, pieces: &Pieces) -> Value {
    let (size, align) =
        pieces[0].map_or((0, SLOT), |piece| (shape.size.max(piece.ty.bytes()), piece.ty.bytes()));
    let mut address = builder.load(Type::I32, Mem::POINTER, list, 0);
    if align > SLOT {
        address = round_up(builder, address, align);
    }
    let next = builder.binary_imm(Op::Add, address, size.into());
    builder.store(Mem::PLAIN, list, 0, next);
    address
}
