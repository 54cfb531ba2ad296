//! Takes a variable argument from the list of the standard convention for AArch64.

use platform::abi::aapcs64::{
    FLOAT_OFFSET, FLOAT_TOP, INTEGER_OFFSET, INTEGER_TOP, STACK, STACK_ALIGN, demand, is_aligned_pair,
};
use platform::abi::{Pieces, SAVED_FLOAT_BYTES, Shape, WORD};

use super::{next_on_stack, round_up};
use crate::{Builder, Cond, Hint, Mem, Op, Type, Value};

/// The list's offsets count up to zero, which is the top of the saved registers of their class.
pub(super) fn next_by_value(builder: &mut Builder, list: Value, shape: &Shape, pieces: &Pieces) -> Value {
    let (count, is_float) = demand(pieces);
    let (top, field, step) = match is_float {
        true => (FLOAT_TOP, FLOAT_OFFSET, SAVED_FLOAT_BYTES),
        false => (INTEGER_TOP, INTEGER_OFFSET, WORD),
    };
    let (on_stack, done, address) = (builder.new_block(), builder.new_block(), builder.new_var(Type::I64));
    let mut offset = builder.load(Type::I32, Mem::PLAIN, list, field);
    let was_exhausted = builder.cmp_imm(Cond::GeS, offset, 0);
    builder.branch_away(was_exhausted, true, on_stack, Hint::None);
    if is_aligned_pair(shape, pieces) {
        offset = round_up(builder, offset, STACK_ALIGN);
    }
    let next = builder.binary_imm(Op::Add, offset, (count * step).into());
    builder.store(Mem::PLAIN, list, field, next);
    if count > 1 {
        let is_exhausted = builder.cmp_imm(Cond::GtS, next, 0);
        builder.branch_away(is_exhausted, true, on_stack, Hint::None);
    }
    let (top, offset) =
        (builder.load(Type::I64, Mem::POINTER, list, top), builder.unary(Op::Sext, Type::I64, offset));
    let mut saved = builder.moved(Op::Add, top, offset);
    if is_float && count > 1 {
        saved = gather(builder, saved, shape, pieces);
    }
    builder.write(address, saved);
    builder.jump(done);
    builder.switch_to(on_stack);
    let spilled = next_on_stack(builder, list, STACK, shape.size, shape.align);
    builder.write(address, spilled);
    builder.switch_to(done);
    builder.read(address)
}

/// Puts the floats that were saved from `saved` on side by side again.
fn gather(builder: &mut Builder, saved: Value, shape: &Shape, pieces: &Pieces) -> Value {
    let end = pieces.iter().flatten().map(|piece| piece.offset + piece.ty.bytes()).max();
    let slot = builder.func.add_slot(end.unwrap_or(0), shape.align);
    let whole = builder.slot_addr(slot);
    for (index, piece) in (0..).zip(pieces.iter().flatten()) {
        let value = builder.load(piece.ty, Mem::PLAIN, saved, index * SAVED_FLOAT_BYTES as i32);
        builder.store(Mem::PLAIN, whole, piece.offset as i32, value);
    }
    whole
}
