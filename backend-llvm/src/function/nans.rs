//! Keeps LLVM from knowing the bits of a NaN that arithmetic makes.
//!
//! LLVM may give such a NaN any sign and payload, and reasons from its choice: it takes `0 * inf` for positive,
//! and drops a mask of the sign or a bounds check, while x86 makes the NaN negative. It may also compute a value
//! twice, with different bits. So a result goes through empty assembly if anything could see its bits. One that
//! only feeds arithmetic and comparisons is left alone.
//!
//! In C that would stop loops from being vectorized. There it is done only for a product with a constant zero
//! or infinity, for which LLVM is known to assume a sign.

use ir::{Block, Func, Inst, Lanes, Op, Type, Value, VectorOp};

/// The floats that an instruction reads, if no NaN's bits there can decide more than those of another NaN.
fn reads_as_numbers(func: &Func, inst: &Inst) -> Option<Lanes> {
    use Op::*;
    use VectorOp as V;
    match inst.op {
        FAdd | FSub | FMul | FDiv | FMin | FMax | Sqrt | Ceil | Floor | Trunc | Nearest | FCmp | FConvert
        | FloatToS | FloatToU | FloatToSSat | FloatToUSat => scalar_lanes(func.ty(inst.args[0])),
        Vector1 | Vector2 | Vector3 => match inst.vector_op() {
            V::FromF32S | V::FromF32U | V::Promote => Some(Lanes::F32),
            V::FromF64S | V::FromF64U | V::Demote => Some(Lanes::F64),
            V::Eq | V::Ne | V::Lt | V::Le => Some(inst.lanes()),
            _ => makes_nans(inst),
        },
        _ => None,
    }
}

/// The floats that an instruction gives, if it may make a NaN of its own.
fn makes_nans(inst: &Inst) -> Option<Lanes> {
    use Op::*;
    use VectorOp as V;
    match inst.op {
        FAdd | FSub | FMul | FDiv | FMin | FMax | Sqrt | Ceil | Floor | Trunc | Nearest | FConvert => {
            scalar_lanes(inst.ty)
        }
        Vector1 | Vector2 | Vector3 => match inst.vector_op() {
            V::Add
            | V::Sub
            | V::Mul
            | V::Div
            | V::Min
            | V::Max
            | V::MulAdd
            | V::Sqrt
            | V::Ceil
            | V::Floor
            | V::Trunc
            | V::Nearest
            | V::Promote
            | V::Demote => Some(inst.lanes()).filter(|it| it.is_float()),
            _ => None,
        },
        _ => None,
    }
}

fn scalar_lanes(ty: Type) -> Option<Lanes> {
    match ty {
        Type::F32 => Some(Lanes::F32),
        Type::F64 => Some(Lanes::F64),
        _ => None,
    }
}

/// The absolute value of a constant `F32` or `F64`.
pub fn magnitude(func: &Func, value: Value) -> Option<f64> {
    match (func.as_const(value)?, func.ty(value)) {
        (bits, Type::F32) => Some(f64::from(f32::from_bits(bits as u32)).abs()),
        (bits, _) => Some(f64::from_bits(bits).abs()),
    }
}

fn multiplies_by_zero_or_infinity(func: &Func, inst: &Inst) -> bool {
    let is_extreme = |&factor| magnitude(func, factor).is_some_and(|it| it == 0.0 || it.is_infinite());
    inst.op == Op::FMul && inst.args[..2].iter().any(is_extreme)
}

/// For each value, whether it must be hidden.
pub fn to_hide(func: &Func, blocks: &[Block]) -> Vec<bool> {
    let mut hidden = vec![false; func.insts.len()];
    let mut note_use = |value: Value, read_as: Option<Lanes>| {
        let inst = &func[value];
        hidden[value.index()] |= makes_nans(inst).is_some_and(|made| Some(made) != read_as)
            && (func.attributes.exact || multiplies_by_zero_or_infinity(func, inst));
    };
    for &block in blocks {
        for &user in func.body(block) {
            let read_as = reads_as_numbers(func, &func[user]);
            func.operands(user).iter().for_each(|&operand| note_use(operand, read_as));
        }
        func.out_edges(block).iter().flat_map(|edge| func.args(edge)).for_each(|&arg| note_use(arg, None));
    }
    hidden
}
