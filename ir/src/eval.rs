//! Computes an operation on constants.
//!
//! Declines wherever the result is undefined or is a NaN, whose bits differ from host to host. All
//! other IEEE arithmetic used here is the same everywhere.

use crate::{Cond, FloatCond, Func, Inst, Op, Type};

/// The bits of the result, if `inst` is a unary or binary operation on `Const` operands.
#[inline]
pub fn evaluate(func: &Func, inst: &Inst) -> Option<u64> {
    let arity = inst.op.arity();
    if !(1..=2).contains(&arity) || inst.ty.bytes() > 8 {
        return None;
    }
    let a = &func[inst.args[0]];
    let b = &func[inst.args[arity as usize - 1]];
    if a.op != Op::Const || b.op != Op::Const {
        return None;
    }
    if a.ty.is_int() { on_integers(inst, a, b) } else { on_floats(inst, a, b) }
}

/// Compares two integer constants.
pub fn compare(cond: Cond, a: &Inst, b: &Inst) -> bool {
    let order = if cond.is_signed() { a.signed().cmp(&b.signed()) } else { a.bits().cmp(&b.bits()) };
    match cond {
        Cond::Eq => order.is_eq(),
        Cond::Ne => order.is_ne(),
        Cond::LtS | Cond::LtU => order.is_lt(),
        Cond::GeS | Cond::GeU => order.is_ge(),
        Cond::GtS | Cond::GtU => order.is_gt(),
        Cond::LeS | Cond::LeU => order.is_le(),
    }
}

fn on_integers(inst: &Inst, a: &Inst, b: &Inst) -> Option<u64> {
    let width = a.ty.bits();
    let (x, y, signed_x, signed_y) = (a.bits(), b.bits(), a.signed(), b.signed());
    let count = y as u32 & (width - 1);
    let overflows = signed_y == -1 && x == 1 << (width - 1);
    Some(match inst.op {
        Op::Add => x.wrapping_add(y),
        Op::Sub => x.wrapping_sub(y),
        Op::Mul => x.wrapping_mul(y),
        Op::MulHiS => ((i128::from(signed_x) * i128::from(signed_y)) >> width) as u64,
        Op::MulHiU => ((u128::from(x) * u128::from(y)) >> width) as u64,
        Op::DivS if !overflows => signed_x.checked_div(signed_y)? as u64,
        Op::RemS if !overflows => signed_x.checked_rem(signed_y)? as u64,
        Op::DivU => x.checked_div(y)?,
        Op::RemU => x.checked_rem(y)?,
        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        Op::Shl => x << count,
        Op::ShrS => (signed_x >> count) as u64,
        Op::ShrU => x >> count,
        Op::Rotl => x << count | x >> ((width - count) % width),
        Op::Rotr => x >> count | x << ((width - count) % width),
        Op::Clz => u64::from(x.leading_zeros() - (64 - width)),
        Op::Ctz => u64::from(x.trailing_zeros().min(width)),
        Op::Popcnt => u64::from(x.count_ones()),
        Op::Bswap => x.swap_bytes() >> (64 - width),
        Op::Cmp => u64::from(compare(inst.cond(), a, b)),
        Op::Sext8 => x as i8 as u64,
        Op::Sext16 => x as i16 as u64,
        Op::Sext => signed_x as u64,
        Op::Zext | Op::Wrap | Op::Bitcast => x,
        Op::SToFloat if inst.ty == Type::F32 => (signed_x as f32).to_bits().into(),
        Op::SToFloat => (signed_x as f64).to_bits(),
        Op::UToFloat if inst.ty == Type::F32 => (x as f32).to_bits().into(),
        Op::UToFloat => (x as f64).to_bits(),
        _ => return None,
    })
}

/// Works in `f64`, which is wide enough that rounding again to `f32` gives the same result.
fn on_floats(inst: &Inst, a: &Inst, b: &Inst) -> Option<u64> {
    let widen = |c: &Inst| match c.ty {
        Type::F32 => f64::from(f32::from_bits(c.bits() as u32)),
        _ => f64::from_bits(c.bits()),
    };
    let (x, y) = (widen(a), widen(b));
    let sign = 1 << (a.ty.bits() - 1);
    let result = match inst.op {
        Op::Bitcast => return Some(a.bits()),
        Op::FNeg => return Some(a.bits() ^ sign),
        Op::FAbs => return Some(a.bits() & !sign),
        Op::CopySign => return Some(a.bits() & !sign | b.bits() & sign),
        Op::FCmp => return Some(compare_floats(inst.float_cond(), x, y).into()),
        Op::FloatToS | Op::FloatToSSat if inst.ty == Type::I32 => return Some(x as i32 as u64),
        Op::FloatToU | Op::FloatToUSat if inst.ty == Type::I32 => return Some((x as u32).into()),
        Op::FloatToS | Op::FloatToSSat => return Some(x as i64 as u64),
        Op::FloatToU | Op::FloatToUSat => return Some(x as u64),
        Op::FAdd => x + y,
        Op::FSub => x - y,
        Op::FMul => x * y,
        Op::FDiv => x / y,
        Op::Sqrt => x.sqrt(),
        Op::FConvert => x,
        _ => return None,
    };
    let bits = if inst.ty == Type::F32 { (result as f32).to_bits().into() } else { result.to_bits() };
    (!result.is_nan()).then_some(bits)
}

fn compare_floats(cond: FloatCond, x: f64, y: f64) -> bool {
    match cond {
        FloatCond::Eq => x == y,
        FloatCond::Ne => x != y,
        FloatCond::Lt => x < y,
        FloatCond::Le => x <= y,
        FloatCond::Gt => x > y,
        FloatCond::Ge => x >= y,
    }
}
