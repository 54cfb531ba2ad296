//! The one wasm instruction that each of the IR's operations on scalars becomes.

use ir::{Cond, FloatCond, Op, Type, Width};
use wasm_encoder::Instruction::{self, *};
use wasm_encoder::MemArg;

/// For 32 and for 64 bits, in the order of [`Cond`], where each stands beside its negation.
static COMPARISONS: [[Instruction; 10]; 2] = [
    [I32Eq, I32Ne, I32LtS, I32GeS, I32GtS, I32LeS, I32LtU, I32GeU, I32GtU, I32LeU],
    [I64Eq, I64Ne, I64LtS, I64GeS, I64GtS, I64LeS, I64LtU, I64GeU, I64GtU, I64LeU],
];

fn by_size<T>(ty: Type, narrow: T, wide: T) -> T {
    if ty.bytes() == 4 { narrow } else { wide }
}

pub fn constant(ty: Type, bits: u64) -> Instruction<'static> {
    match ty {
        Type::I32 => I32Const(bits as i32),
        Type::F32 => F32Const(wasm_encoder::Ieee32::new(bits as u32)),
        Type::F64 => F64Const(wasm_encoder::Ieee64::new(bits)),
        Type::V128 => V128Const(bits.into()),
        _ => I64Const(bits as i64),
    }
}

pub fn comparison(cond: Cond, ty: Type) -> Instruction<'static> {
    COMPARISONS[by_size(ty, 0, 1)][cond as usize].clone()
}

/// The integer comparison that holds where `test` does not.
pub fn opposite(test: &Instruction) -> Option<Instruction<'static>> {
    let all = COMPARISONS.as_flattened();
    let at = all.iter().position(|known| std::mem::discriminant(known) == std::mem::discriminant(test))?;
    Some(all[at ^ 1].clone())
}

pub fn float_comparison(cond: FloatCond, ty: Type) -> Instruction<'static> {
    match cond {
        FloatCond::Eq => by_size(ty, F32Eq, F64Eq),
        FloatCond::Ne => by_size(ty, F32Ne, F64Ne),
        FloatCond::Lt => by_size(ty, F32Lt, F64Lt),
        FloatCond::Le => by_size(ty, F32Le, F64Le),
        FloatCond::Gt => by_size(ty, F32Gt, F64Gt),
        FloatCond::Ge => by_size(ty, F32Ge, F64Ge),
    }
}

/// The instruction with a result of type `ty` and a first operand of type `from`, if there is one.
pub fn operation(op: Op, ty: Type, from: Type) -> Option<Instruction<'static>> {
    let (narrow, wide) = match op {
        Op::Add => (I32Add, I64Add),
        Op::Sub => (I32Sub, I64Sub),
        Op::Mul => (I32Mul, I64Mul),
        Op::DivS => (I32DivS, I64DivS),
        Op::DivU => (I32DivU, I64DivU),
        Op::RemS => (I32RemS, I64RemS),
        Op::RemU => (I32RemU, I64RemU),
        Op::And => (I32And, I64And),
        Op::Or => (I32Or, I64Or),
        Op::Xor => (I32Xor, I64Xor),
        Op::Shl => (I32Shl, I64Shl),
        Op::ShrS => (I32ShrS, I64ShrS),
        Op::ShrU => (I32ShrU, I64ShrU),
        Op::Rotl => (I32Rotl, I64Rotl),
        Op::Rotr => (I32Rotr, I64Rotr),
        Op::Clz => (I32Clz, I64Clz),
        Op::Ctz => (I32Ctz, I64Ctz),
        Op::Popcnt => (I32Popcnt, I64Popcnt),
        Op::Sext8 => (I32Extend8S, I64Extend8S),
        Op::Sext16 => (I32Extend16S, I64Extend16S),
        Op::Sext => return Some(I64ExtendI32S),
        Op::Zext => return Some(I64ExtendI32U),
        Op::Wrap => return Some(I32WrapI64),
        Op::FAdd => (F32Add, F64Add),
        Op::FSub => (F32Sub, F64Sub),
        Op::FMul => (F32Mul, F64Mul),
        Op::FDiv => (F32Div, F64Div),
        Op::FMin => (F32Min, F64Min),
        Op::FMax => (F32Max, F64Max),
        Op::CopySign => (F32Copysign, F64Copysign),
        Op::FNeg => (F32Neg, F64Neg),
        Op::FAbs => (F32Abs, F64Abs),
        Op::Sqrt => (F32Sqrt, F64Sqrt),
        Op::Ceil => (F32Ceil, F64Ceil),
        Op::Floor => (F32Floor, F64Floor),
        Op::Trunc => (F32Trunc, F64Trunc),
        Op::Nearest => (F32Nearest, F64Nearest),
        Op::FConvert => (F32DemoteF64, F64PromoteF32),
        // The plain conversions would trap out of range, where the IR's may run speculatively.
        Op::FloatToS | Op::FloatToSSat => {
            by_size(from, (I32TruncSatF32S, I64TruncSatF32S), (I32TruncSatF64S, I64TruncSatF64S))
        }
        Op::FloatToU | Op::FloatToUSat => {
            by_size(from, (I32TruncSatF32U, I64TruncSatF32U), (I32TruncSatF64U, I64TruncSatF64U))
        }
        Op::SToFloat => by_size(from, (F32ConvertI32S, F64ConvertI32S), (F32ConvertI64S, F64ConvertI64S)),
        Op::UToFloat => by_size(from, (F32ConvertI32U, F64ConvertI32U), (F32ConvertI64U, F64ConvertI64U)),
        Op::Bitcast if ty.is_int() => (I32ReinterpretF32, I64ReinterpretF64),
        Op::Bitcast => (F32ReinterpretI32, F64ReinterpretI64),
        _ => return None,
    };
    Some(by_size(ty, narrow, wide))
}

/// The alignment is only a hint: any address will do.
fn access(ty: Type, width: Width, offset: u32) -> MemArg {
    MemArg {
        offset: offset.into(),
        align: width.bytes(ty).ilog2(),
        target: Default::default(),
        ordering: None,
    }
}

pub fn load(ty: Type, width: Width, offset: u32) -> Instruction<'static> {
    let at = access(ty, width, offset);
    match (width, ty) {
        (Width::U8, _) => by_size(ty, I32Load8U(at), I64Load8U(at)),
        (Width::S8, _) => by_size(ty, I32Load8S(at), I64Load8S(at)),
        (Width::U16, _) => by_size(ty, I32Load16U(at), I64Load16U(at)),
        (Width::S16, _) => by_size(ty, I32Load16S(at), I64Load16S(at)),
        (Width::U32, _) => I64Load32U(at),
        (Width::S32, _) => I64Load32S(at),
        (Width::Full, Type::I32 | Type::I64) => by_size(ty, I32Load(at), I64Load(at)),
        (Width::Full, Type::F32 | Type::F64) => by_size(ty, F32Load(at), F64Load(at)),
        (Width::Full, _) => V128Load(at),
    }
}

pub fn store(ty: Type, width: Width, offset: u32) -> Instruction<'static> {
    let at = access(ty, width, offset);
    match (width, ty) {
        (Width::U8 | Width::S8, _) => by_size(ty, I32Store8(at), I64Store8(at)),
        (Width::U16 | Width::S16, _) => by_size(ty, I32Store16(at), I64Store16(at)),
        (Width::U32 | Width::S32, _) => I64Store32(at),
        (Width::Full, Type::I32 | Type::I64) => by_size(ty, I32Store(at), I64Store(at)),
        (Width::Full, Type::F32 | Type::F64) => by_size(ty, F32Store(at), F64Store(at)),
        (Width::Full, _) => V128Store(at),
    }
}
