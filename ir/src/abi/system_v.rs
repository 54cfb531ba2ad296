//! Takes a variable argument from System V's list, which counts up through the saved registers.

use platform::abi::system_v::{
    FLOAT_OFFSET, FLOAT_REGISTERS, INTEGER_OFFSET, INTEGER_REGISTERS, OVERFLOW_AREA, SAVE_AREA,
};
use platform::abi::{Pieces, Registers, SAVED_FLOAT_BYTES, Shape, WORD};

use super::next_on_stack;
use crate::{Builder, Cond, Hint, Mem, Op, Type, Value};

pub(super) fn next_in_memory(builder: &mut Builder, list: Value, shape: &Shape) -> Value {
    next_on_stack(builder, list, OVERFLOW_AREA, shape.size, shape.align)
}

pub(super) fn next_by_value(
    builder: &mut Builder,
    list: Value,
    shape: &Shape,
    pieces: Pieces,
    needed: Registers,
) -> Value {
    let (on_stack, done, address) = (builder.new_block(), builder.new_block(), builder.new_var(Type::I64));
    let integer_end = INTEGER_REGISTERS * WORD;
    let float_end = integer_end + FLOAT_REGISTERS * SAVED_FLOAT_BYTES;
    let demands = [
        (INTEGER_OFFSET, needed.integers * WORD, integer_end),
        (FLOAT_OFFSET, needed.floats * SAVED_FLOAT_BYTES, float_end),
    ];
    for (field, bytes, end) in demands.into_iter().filter(|&(_, bytes, _)| bytes > 0) {
        let used = builder.load(Type::I32, Mem::PLAIN, list, field);
        let exhausted = builder.cmp_imm(Cond::GtU, used, (end - bytes).into());
        builder.branch_away(exhausted, true, on_stack, Hint::None);
    }
    let saved = match pieces {
        [Some(piece), None, ..] if shape.size <= WORD => next_in_register(builder, list, piece.ty),
        _ => gather(builder, list, shape, pieces),
    };
    builder.write(address, saved);
    builder.jump(done);
    builder.switch_to(on_stack);
    let spilled = next_in_memory(builder, list, shape);
    builder.write(address, spilled);
    builder.switch_to(done);
    builder.read(address)
}

fn next_in_register(builder: &mut Builder, list: Value, ty: Type) -> Value {
    let (field, step) = if ty.is_int() { (INTEGER_OFFSET, WORD) } else { (FLOAT_OFFSET, SAVED_FLOAT_BYTES) };
    let used = builder.load(Type::I32, Mem::PLAIN, list, field);
    let next = builder.binary_imm(Op::Add, used, step.into());
    builder.store(Mem::PLAIN, list, field, next);
    let (area, offset) =
        (builder.load(Type::I64, Mem::POINTER, list, SAVE_AREA), builder.unary(Op::Zext, Type::I64, used));
    builder.moved(Op::Add, area, offset)
}

/// Puts an argument that came in several registers together again.
fn gather(builder: &mut Builder, list: Value, shape: &Shape, pieces: Pieces) -> Value {
    let slot = builder.func.add_slot(2 * WORD, shape.align.max(WORD));
    let whole = builder.slot_addr(slot);
    for piece in pieces.into_iter().flatten() {
        let saved = next_in_register(builder, list, piece.ty);
        let value = builder.load(piece.ty, Mem::PLAIN, saved, 0);
        builder.store(Mem::PLAIN, whole, piece.offset as i32, value);
    }
    whole
}
