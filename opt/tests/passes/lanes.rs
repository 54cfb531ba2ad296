//! What the interpreter does with vectors, lane by lane, as `ir::VectorOp` describes it.

use ir::{Inst, Lanes, Op, Type, VectorOp};

use crate::interpret::{float_bits, float_value, signed};

/// The halves of a `V256`. A `V128` leaves the second zero, and a scalar lies in the first.
pub type Vector = [u128; 2];

/// Runs a pure vector instruction whose first operand has the type `from`.
pub fn compute(inst: &Inst, from: Type, [a, b, c]: [Vector; 3]) -> Vector {
    let halves = |half: &dyn Fn(usize) -> u128| [half(0), if inst.ty == Type::V256 { half(1) } else { 0 }];
    match inst.op {
        Op::Join => [a[0], b[0]],
        Op::Half => [a[inst.lane() as usize], 0],
        Op::Shuffle => halves(&|half| {
            build(Lanes::I8, |nth| {
                let number = Lanes::I8.pick(c[0], nth) as u32;
                Lanes::I8.pick([a, b][number as usize / 16][half], number % 16)
            })
        }),
        Op::Splat => halves(&|_| build(inst.lanes(), |_| a[0] as u64)),
        Op::GetLane => [pick(inst.lanes(), a, inst.lane()).into(), 0],
        Op::SetLane => {
            let (lanes, mut result) = (inst.lanes(), a);
            let half = &mut result[(inst.lane() / lanes.count()) as usize];
            *half = lanes.put(*half, inst.lane() % lanes.count(), b[0] as u64);
            result
        }
        _ => {
            let (op, lanes) = (inst.vector_op(), inst.lanes());
            let b = if op.is_shift() { [b[0]; 2] } else { b };
            let alone = |a| on_half(op, lanes, [a, 0, 0]);
            match (op, from, inst.ty) {
                (VectorOp::AnyTrue, ..) => [(a != [0, 0]).into(), 0],
                (VectorOp::SwapMiddle, ..) => [a[0] << 64 >> 64 | a[1] << 64, a[0] >> 64 | a[1] >> 64 << 64],
                (_, Type::V128, Type::V256) => [alone(a[0]), alone(a[0] >> 64)],
                (_, Type::V256, Type::V128) => [alone(a[0]) | alone(a[1]) << 64, 0],
                _ => halves(&|half| on_half(op, lanes, [a[half], b[half], c[half]])),
            }
        }
    }
}

pub fn pick(lanes: Lanes, vector: Vector, nth: u32) -> u64 {
    lanes.pick(vector[(nth / lanes.count()) as usize], nth % lanes.count())
}

fn build(lanes: Lanes, lane: impl Fn(u32) -> u64) -> u128 {
    (0..lanes.count()).fold(0, |vector, nth| lanes.put(vector, nth, lane(nth)))
}

fn on_half(op: VectorOp, lanes: Lanes, [a, b, c]: [u128; 3]) -> u128 {
    use VectorOp::*;
    let each = || (0..lanes.count()).map(|nth| lanes.pick(a, nth));
    match op {
        Not => !a,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        AndNot => a & !b,
        BitSelect => a & c | b & !c,
        AllTrue => each().all(|lane| lane != 0).into(),
        Bitmask => each().rev().fold(0, |mask, lane| mask << 1 | u128::from(lane >> (8 * lanes.bytes() - 1))),
        _ => build(lanes, |nth| {
            let (x, y) = (lanes.pick(a, nth), if op.is_shift() { b as u64 } else { lanes.pick(b, nth) });
            converted(op, lanes, nth, a).or_else(|| resized(op, lanes, nth, [a, b])).unwrap_or_else(|| {
                if lanes.is_float() {
                    on_floats(op, lanes.scalar(), x, y)
                } else {
                    on_integers(op, lanes, x, y)
                }
            })
        }),
    }
}

/// Lane `nth` of a conversion to or from floats.
fn converted(op: VectorOp, lanes: Lanes, nth: u32, a: u128) -> Option<u64> {
    use VectorOp::*;
    let single = || float_value(Lanes::F32.pick(a, nth), Type::F32);
    let double = || if nth < 2 { f64::from_bits(Lanes::F64.pick(a, nth)) } else { 0.0 };
    let float = |value| float_bits(value, lanes.scalar());
    Some(match op {
        FromIntS => float(signed(Lanes::I32.pick(a, nth), 32) as f64),
        FromIntU => float(Lanes::I32.pick(a, nth) as f64),
        FromF32S | ChopF32 => single() as i32 as u64,
        FromF32U => (single() as u32).into(),
        FromF64S | ChopF64 => double() as i32 as u64,
        FromF64U => (double() as u32).into(),
        Demote => float(double()),
        Promote => float(single()),
        _ => return None,
    })
}

/// Lane `nth` of an operation on integer lanes of another size or place.
fn resized(op: VectorOp, lanes: Lanes, nth: u32, [a, b]: [u128; 2]) -> Option<u64> {
    use VectorOp::*;
    let (bits, high) = (8 * lanes.bytes(), nth + lanes.count());
    let narrow = |vector, nth| Lanes::of_bytes(lanes.bytes() / 2).pick(vector, nth) as i64;
    let extended = |vector, nth| signed(narrow(vector, nth) as u64, bits / 2);
    let byte = |vector, nth| Lanes::I8.pick(vector, nth) as i64;
    let wide = || {
        let half = lanes.count() / 2;
        signed(Lanes::of_bytes(2 * lanes.bytes()).pick([a, b][(nth / half) as usize], nth % half), 2 * bits)
    };
    Some(match op {
        ExtendLowS => extended(a, nth),
        ExtendLowU => narrow(a, nth),
        ExtendHighS => extended(a, high),
        ExtendHighU => narrow(a, high),
        AddPairsS => extended(a, 2 * nth) + extended(a, 2 * nth + 1),
        AddPairsU => narrow(a, 2 * nth) + narrow(a, 2 * nth + 1),
        Dot => (2 * nth..2 * nth + 2).map(|it| extended(a, it) * extended(b, it)).sum(),
        MulLowS => extended(a, nth) * extended(b, nth),
        MulLowU => narrow(a, nth).wrapping_mul(narrow(b, nth)),
        MulHighS => extended(a, high) * extended(b, high),
        MulHighU => narrow(a, high).wrapping_mul(narrow(b, high)),
        NarrowS => wide().clamp(-1 << (bits - 1), (1 << (bits - 1)) - 1),
        NarrowU => wide().clamp(0, (1 << bits) - 1),
        Swizzle if byte(b, nth) < 16 => byte(a, byte(b, nth) as u32),
        Swizzle => 0,
        DistanceSum => (8 * nth..8 * nth + 8).map(|it| (byte(a, it) - byte(b, it)).abs()).sum(),
        _ => return None,
    } as u64)
}

fn mask(holds: bool) -> u64 {
    if holds { u64::MAX } else { 0 }
}

fn on_integers(op: VectorOp, lanes: Lanes, a: u64, b: u64) -> u64 {
    use VectorOp::*;
    let bits = 8 * lanes.bytes();
    let (x, y, count) = (signed(a, bits), signed(b, bits), b as u32 % bits);
    let saturated = |value: i64| value.clamp(-1 << (bits - 1), (1 << (bits - 1)) - 1) as u64;
    match op {
        Neg => a.wrapping_neg(),
        Abs => x.unsigned_abs(),
        Popcnt => a.count_ones().into(),
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        AddSatS => saturated(x + y),
        SubSatS => saturated(x - y),
        AddSatU => (a + b).min((1 << bits) - 1),
        SubSatU => a.saturating_sub(b),
        MinS => x.min(y) as u64,
        MaxS => x.max(y) as u64,
        MinU => a.min(b),
        MaxU => a.max(b),
        AverageU => (a + b).div_ceil(2),
        MulQ15 => saturated((x * y + 0x4000) >> 15),
        MulTopS => ((x * y) >> 16) as u64,
        MulTopU => (a * b) >> 16,
        Eq => mask(a == b),
        Ne => mask(a != b),
        Lt => mask(x < y),
        Le => mask(x <= y),
        LtU => mask(a < b),
        LeU => mask(a <= b),
        ShlEach | ShrSEach | ShrUEach if b >= bits.into() => panic!("a lane is shifted too far"),
        Shl | ShlEach => a << count,
        ShrS | ShrSEach => (x >> count) as u64,
        ShrU | ShrUEach => a >> count,
        _ => panic!("the interpreter does not know `{}`", op.name()),
    }
}

fn on_floats(op: VectorOp, ty: Type, a: u64, b: u64) -> u64 {
    use VectorOp::*;
    let (x, y, sign) = (float_value(a, ty), float_value(b, ty), 1 << (ty.bits() - 1));
    match op {
        Neg => a ^ sign,
        Abs => a & !sign,
        Sqrt => float_bits(x.sqrt(), ty),
        Floor => float_bits(x.floor(), ty),
        Add => float_bits(x + y, ty),
        Sub => float_bits(x - y, ty),
        Mul => float_bits(x * y, ty),
        Div => float_bits(x / y, ty),
        PseudoMin => [a, b][usize::from(y < x)],
        PseudoMax => [a, b][usize::from(x < y)],
        Eq => mask(x == y),
        Ne => mask(x != y),
        Lt => mask(x < y),
        Le => mask(x <= y),
        _ => panic!("the interpreter does not know `{}`", op.name()),
    }
}
