//! The C functions for the vector operations, which work lane by lane.
//!
//! Each takes its vectors by address, and first the place for the result if that is a vector. Passing them by
//! value would cost a compiler that does not optimize a new temporary for every call.

use ir::{Lanes, Op, Type, VectorOp};

use crate::piece::Piece;

pub fn helper_name(op: VectorOp, lanes: Lanes) -> String {
    format!("bl_{}_{}", lanes.name(), op.name())
}

/// The member of a `bl_v128` that holds such lanes, unsigned if they are integers.
pub fn member(lanes: Lanes) -> &'static str {
    ["u8", "u16", "u32", "u64", "f32", "f64"][lanes as usize]
}

pub fn helpers() -> impl Iterator<Item = Piece> {
    let all = VectorOp::ALL
        .iter()
        .filter(|op| op.needs().is_none())
        .flat_map(|&op| Lanes::ALL.iter().map(move |&lanes| (op, lanes)));
    all.filter(|&(op, lanes)| op.exists_for(lanes))
        .map(|(op, lanes)| Piece::new(helper_name(op, lanes), helper(op, lanes)))
}

fn helper(op: VectorOp, lanes: Lanes) -> String {
    let (name, count, bits) = (helper_name(op, lanes), lanes.count(), lanes.bytes() * 8);
    let operands = match op.carrier() {
        Op::Vector1 => "const bl_v128 *a",
        Op::Vector2 if op.is_shift() => "const bl_v128 *a, bl_u32 b",
        Op::Vector2 => "const bl_v128 *a, const bl_v128 *b",
        _ => "const bl_v128 *a, const bl_v128 *b, const bl_v128 *c",
    };
    let value = lane(op, lanes)
        .replace('@', member(lanes))
        .replace('$', &bits.to_string())
        .replace('`', &(bits / 2).to_string())
        .replace('N', &count.to_string());
    let (head, start, step, finish) = match op {
        _ if op.result() == Type::I32 => {
            let (first, combine) = if op == VectorOp::AllTrue { (1, '&') } else { (0, '|') };
            (format!("bl_u32 {name}("), format!("bl_u32 r = {first};"), format!("r {combine}="), "return r;")
        }
        _ => {
            let kind = if lanes.is_float() && !is_comparison(op) { 'f' } else { 'u' };
            (
                format!("void {name}(bl_v128 *to, "),
                "bl_v128 r;".into(),
                format!("r.{kind}{bits}[i] ="),
                "*to = r;",
            )
        }
    };
    let body = format!(
        "    {start}\n    for (int i = 0; i < {count}; i++)\n        {step} {value};\n    {finish}\n"
    );
    format!("static inline {head}{operands}) {{\n{body}}}\n")
}

fn is_comparison(op: VectorOp) -> bool {
    matches!(op, VectorOp::Eq | VectorOp::Ne | VectorOp::Lt | VectorOp::Le)
}

/// Lane `i` of the result. `@` stands for the lanes' member, `$` for their width, `` ` `` for half of that, and
/// `N` for their number.
fn lane(op: VectorOp, lanes: Lanes) -> &'static str {
    use VectorOp::*;
    let is_float = lanes.is_float();
    match op {
        Not => "~a->u8[i]",
        Neg if is_float => "bl_fneg_f$(a->@[i])",
        Neg => "0u - a->@[i]",
        Abs if is_float => "bl_fabs_f$(a->@[i])",
        Abs => "a->s$[i] < 0 ? 0u - a->@[i] : a->@[i]",
        Popcnt => "bl_popcnt_i32(a->u8[i])",
        Sqrt => "bl_sqrt_f$(a->@[i])",
        Ceil => "bl_ceil_f$(a->@[i])",
        Floor => "bl_floor_f$(a->@[i])",
        Trunc => "bl_trunc_f$(a->@[i])",
        Nearest => "bl_nearest_f$(a->@[i])",
        ExtendLowS => "(bl_s$)a->s`[i]",
        ExtendLowU => "a->u`[i]",
        ExtendHighS => "(bl_s$)a->s`[N + i]",
        ExtendHighU => "a->u`[N + i]",
        AddPairsS => "a->s`[2 * i] + a->s`[2 * i + 1]",
        AddPairsU => "a->u`[2 * i] + a->u`[2 * i + 1]",
        FromIntS => "a->s32[i]",
        FromIntU => "a->u32[i]",
        FromF32S => "bl_float_to_s_sat_i32(a->f32[i])",
        FromF32U => "bl_float_to_u_sat_i32(a->f32[i])",
        FromF64S => "i < 2 ? bl_float_to_s_sat_i32(a->f64[i]) : 0",
        FromF64U => "i < 2 ? bl_float_to_u_sat_i32(a->f64[i]) : 0",
        Demote => "i < 2 ? (float)bl_hide_f64(a->f64[i]) : 0",
        Promote => "a->f32[i]",
        AnyTrue | AllTrue => "a->@[i] != 0",
        Bitmask => "(bl_u32)(a->s$[i] < 0) << i",
        And => "a->u8[i] & b->u8[i]",
        Or => "a->u8[i] | b->u8[i]",
        Xor => "a->u8[i] ^ b->u8[i]",
        AndNot => "a->u8[i] & ~b->u8[i]",
        Add => "a->@[i] + b->@[i]",
        Sub => "a->@[i] - b->@[i]",
        // As `int`, the product of two such lanes could overflow.
        Mul if lanes == Lanes::I16 => "(bl_u32)a->@[i] * b->@[i]",
        Mul => "a->@[i] * b->@[i]",
        Div => "a->@[i] / b->@[i]",
        AddSatS => "bl_saturate_s(a->s$[i] + b->s$[i], $)",
        AddSatU => "bl_saturate_u(a->@[i] + b->@[i], $)",
        SubSatS => "bl_saturate_s(a->s$[i] - b->s$[i], $)",
        SubSatU => "bl_saturate_u(a->@[i] - b->@[i], $)",
        MinS => "a->s$[i] < b->s$[i] ? a->@[i] : b->@[i]",
        MinU => "a->@[i] < b->@[i] ? a->@[i] : b->@[i]",
        MaxS => "a->s$[i] < b->s$[i] ? b->@[i] : a->@[i]",
        MaxU | PseudoMax => "a->@[i] < b->@[i] ? b->@[i] : a->@[i]",
        PseudoMin => "b->@[i] < a->@[i] ? b->@[i] : a->@[i]",
        Min => "bl_fmin_f$(a->@[i], b->@[i])",
        Max => "bl_fmax_f$(a->@[i], b->@[i])",
        AverageU => "(a->@[i] + b->@[i] + 1) / 2",
        MulQ15 => "bl_saturate_s((a->s16[i] * b->s16[i] + 0x4000) >> 15, 16)",
        Dot => "(bl_u32)(a->s16[2 * i] * b->s16[2 * i]) + (bl_u32)(a->s16[2 * i + 1] * b->s16[2 * i + 1])",
        MulLowS => "(bl_s64)a->s`[i] * b->s`[i]",
        MulLowU => "(bl_u64)a->u`[i] * b->u`[i]",
        MulHighS => "(bl_s64)a->s`[N + i] * b->s`[N + i]",
        MulHighU => "(bl_u64)a->u`[N + i] * b->u`[N + i]",
        NarrowS if lanes == Lanes::I8 => "bl_saturate_s(i < 8 ? a->s16[i] : b->s16[i - 8], 8)",
        NarrowS => "bl_saturate_s(i < 4 ? a->s32[i] : b->s32[i - 4], 16)",
        NarrowU if lanes == Lanes::I8 => "bl_saturate_u(i < 8 ? a->s16[i] : b->s16[i - 8], 8)",
        NarrowU => "bl_saturate_u(i < 4 ? a->s32[i] : b->s32[i - 4], 16)",
        Swizzle => "b->u8[i] < 16 ? a->u8[b->u8[i]] : 0",
        Eq => "0ul - (a->@[i] == b->@[i])",
        Ne => "0ul - (a->@[i] != b->@[i])",
        Lt if !is_float => "0ul - (a->s$[i] < b->s$[i])",
        Le if !is_float => "0ul - (a->s$[i] <= b->s$[i])",
        Lt | LtU => "0ul - (a->@[i] < b->@[i])",
        Le | LeU => "0ul - (a->@[i] <= b->@[i])",
        Shl => "a->@[i] << b % $",
        ShrS => "a->s$[i] >> b % $",
        ShrU => "a->@[i] >> b % $",
        BitSelect => "(a->u8[i] & c->u8[i]) | (b->u8[i] & ~c->u8[i])",
        MulAdd => "a->@[i] * b->@[i] + c->@[i]",
        _ => unreachable!("only the vectorizer makes the others"),
    }
}
