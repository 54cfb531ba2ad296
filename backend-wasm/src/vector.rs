//! The SIMD instruction that each of the IR's operations on vectors becomes.

use ir::{Lanes, VectorOp};
use wasm_encoder::Instruction::{self, *};

pub fn splat(lanes: Lanes) -> Instruction<'static> {
    [I8x16Splat, I16x8Splat, I32x4Splat, I64x2Splat, F32x4Splat, F64x2Splat][lanes as usize].clone()
}

pub fn get_lane(lanes: Lanes, lane: u8) -> Instruction<'static> {
    let all = [
        I8x16ExtractLaneU,
        I16x8ExtractLaneU,
        I32x4ExtractLane,
        I64x2ExtractLane,
        F32x4ExtractLane,
        F64x2ExtractLane,
    ];
    all[lanes as usize](lane)
}

pub fn set_lane(lanes: Lanes, lane: u8) -> Instruction<'static> {
    let all = [
        I8x16ReplaceLane,
        I16x8ReplaceLane,
        I32x4ReplaceLane,
        I64x2ReplaceLane,
        F32x4ReplaceLane,
        F64x2ReplaceLane,
    ];
    all[lanes as usize](lane)
}

/// Not for `MulAdd`, which only relaxed SIMD has.
pub fn operation(op: VectorOp, lanes: Lanes) -> Instruction<'static> {
    // One for each kind of lanes that the operation exists for.
    let choices: &[Instruction] = match op {
        VectorOp::Not => &[V128Not],
        VectorOp::Neg => &[I8x16Neg, I16x8Neg, I32x4Neg, I64x2Neg, F32x4Neg, F64x2Neg],
        VectorOp::Abs => &[I8x16Abs, I16x8Abs, I32x4Abs, I64x2Abs, F32x4Abs, F64x2Abs],
        VectorOp::Popcnt => &[I8x16Popcnt],
        VectorOp::Sqrt => &[F32x4Sqrt, F64x2Sqrt],
        VectorOp::Ceil => &[F32x4Ceil, F64x2Ceil],
        VectorOp::Floor => &[F32x4Floor, F64x2Floor],
        VectorOp::Trunc => &[F32x4Trunc, F64x2Trunc],
        VectorOp::Nearest => &[F32x4Nearest, F64x2Nearest],
        VectorOp::ExtendLowS => &[I16x8ExtendLowI8x16S, I32x4ExtendLowI16x8S, I64x2ExtendLowI32x4S],
        VectorOp::ExtendLowU => &[I16x8ExtendLowI8x16U, I32x4ExtendLowI16x8U, I64x2ExtendLowI32x4U],
        VectorOp::ExtendHighS => &[I16x8ExtendHighI8x16S, I32x4ExtendHighI16x8S, I64x2ExtendHighI32x4S],
        VectorOp::ExtendHighU => &[I16x8ExtendHighI8x16U, I32x4ExtendHighI16x8U, I64x2ExtendHighI32x4U],
        VectorOp::AddPairsS => &[I16x8ExtAddPairwiseI8x16S, I32x4ExtAddPairwiseI16x8S],
        VectorOp::AddPairsU => &[I16x8ExtAddPairwiseI8x16U, I32x4ExtAddPairwiseI16x8U],
        VectorOp::FromIntS => &[F32x4ConvertI32x4S, F64x2ConvertLowI32x4S],
        VectorOp::FromIntU => &[F32x4ConvertI32x4U, F64x2ConvertLowI32x4U],
        VectorOp::FromF32S => &[I32x4TruncSatF32x4S],
        VectorOp::FromF32U => &[I32x4TruncSatF32x4U],
        VectorOp::FromF64S => &[I32x4TruncSatF64x2SZero],
        VectorOp::FromF64U => &[I32x4TruncSatF64x2UZero],
        VectorOp::Demote => &[F32x4DemoteF64x2Zero],
        VectorOp::Promote => &[F64x2PromoteLowF32x4],
        VectorOp::AnyTrue => &[V128AnyTrue],
        VectorOp::AllTrue => &[I8x16AllTrue, I16x8AllTrue, I32x4AllTrue, I64x2AllTrue],
        VectorOp::Bitmask => &[I8x16Bitmask, I16x8Bitmask, I32x4Bitmask, I64x2Bitmask],
        VectorOp::And => &[V128And],
        VectorOp::Or => &[V128Or],
        VectorOp::Xor => &[V128Xor],
        VectorOp::AndNot => &[V128AndNot],
        VectorOp::Add => &[I8x16Add, I16x8Add, I32x4Add, I64x2Add, F32x4Add, F64x2Add],
        VectorOp::Sub => &[I8x16Sub, I16x8Sub, I32x4Sub, I64x2Sub, F32x4Sub, F64x2Sub],
        VectorOp::Mul => &[I16x8Mul, I32x4Mul, I64x2Mul, F32x4Mul, F64x2Mul],
        VectorOp::Div => &[F32x4Div, F64x2Div],
        VectorOp::AddSatS => &[I8x16AddSatS, I16x8AddSatS],
        VectorOp::AddSatU => &[I8x16AddSatU, I16x8AddSatU],
        VectorOp::SubSatS => &[I8x16SubSatS, I16x8SubSatS],
        VectorOp::SubSatU => &[I8x16SubSatU, I16x8SubSatU],
        VectorOp::MinS => &[I8x16MinS, I16x8MinS, I32x4MinS],
        VectorOp::MinU => &[I8x16MinU, I16x8MinU, I32x4MinU],
        VectorOp::MaxS => &[I8x16MaxS, I16x8MaxS, I32x4MaxS],
        VectorOp::MaxU => &[I8x16MaxU, I16x8MaxU, I32x4MaxU],
        VectorOp::Min => &[F32x4Min, F64x2Min],
        VectorOp::Max => &[F32x4Max, F64x2Max],
        VectorOp::PseudoMin => &[F32x4PMin, F64x2PMin],
        VectorOp::PseudoMax => &[F32x4PMax, F64x2PMax],
        VectorOp::AverageU => &[I8x16AvgrU, I16x8AvgrU],
        VectorOp::MulQ15 => &[I16x8Q15MulrSatS],
        VectorOp::Dot => &[I32x4DotI16x8S],
        VectorOp::MulLowS => &[I16x8ExtMulLowI8x16S, I32x4ExtMulLowI16x8S, I64x2ExtMulLowI32x4S],
        VectorOp::MulLowU => &[I16x8ExtMulLowI8x16U, I32x4ExtMulLowI16x8U, I64x2ExtMulLowI32x4U],
        VectorOp::MulHighS => &[I16x8ExtMulHighI8x16S, I32x4ExtMulHighI16x8S, I64x2ExtMulHighI32x4S],
        VectorOp::MulHighU => &[I16x8ExtMulHighI8x16U, I32x4ExtMulHighI16x8U, I64x2ExtMulHighI32x4U],
        VectorOp::NarrowS => &[I8x16NarrowI16x8S, I16x8NarrowI32x4S],
        VectorOp::NarrowU => &[I8x16NarrowI16x8U, I16x8NarrowI32x4U],
        VectorOp::Swizzle => &[I8x16Swizzle],
        VectorOp::Eq => &[I8x16Eq, I16x8Eq, I32x4Eq, I64x2Eq, F32x4Eq, F64x2Eq],
        VectorOp::Ne => &[I8x16Ne, I16x8Ne, I32x4Ne, I64x2Ne, F32x4Ne, F64x2Ne],
        VectorOp::Lt => &[I8x16LtS, I16x8LtS, I32x4LtS, I64x2LtS, F32x4Lt, F64x2Lt],
        VectorOp::Le => &[I8x16LeS, I16x8LeS, I32x4LeS, I64x2LeS, F32x4Le, F64x2Le],
        VectorOp::LtU => &[I8x16LtU, I16x8LtU, I32x4LtU],
        VectorOp::LeU => &[I8x16LeU, I16x8LeU, I32x4LeU],
        VectorOp::Shl => &[I8x16Shl, I16x8Shl, I32x4Shl, I64x2Shl],
        VectorOp::ShrS => &[I8x16ShrS, I16x8ShrS, I32x4ShrS, I64x2ShrS],
        VectorOp::ShrU => &[I8x16ShrU, I16x8ShrU, I32x4ShrU, I64x2ShrU],
        VectorOp::BitSelect => &[V128Bitselect],
        VectorOp::MulAdd => unreachable!("it is a product and a sum"),
        _ => unreachable!("the others need what wasm lacks"),
    };
    choices[Lanes::ALL[..lanes as usize].iter().filter(|&&before| op.exists_for(before)).count()].clone()
}
