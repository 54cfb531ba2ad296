//! Decodes the operators of SIMD and relaxed SIMD.
//!
//! A relaxed operator gets the specification's deterministic result, except that a multiply-add may round twice.

use ir::Lanes::{F32, F64, I8, I16, I32, I64};
use ir::VectorOp::*;
use wasmparser::{Result, VisitSimdOperator};

use super::Decoder;
use crate::stack::StackOp;
use crate::stack::vector::Loaded;
use crate::stack::vector::VectorStep::{self, *};

impl Decoder<'_> {
    fn with_wide(&mut self, step: VectorStep, bytes: [u8; 16]) -> VectorStep {
        self.wide = u128::from_le_bytes(bytes);
        step
    }
}

/// The opcode table: wasmparser's name for an operator, its immediates, and what it is here.
#[rustfmt::skip]
macro_rules! vector_step {
    (V128Load $at:ident) => { Load(Loaded::Whole, I8, $at.into()) };
    (V128Load8x8S $at:ident) => { Load(Loaded::ExtendS, I16, $at.into()) };
    (V128Load8x8U $at:ident) => { Load(Loaded::ExtendU, I16, $at.into()) };
    (V128Load16x4S $at:ident) => { Load(Loaded::ExtendS, I32, $at.into()) };
    (V128Load16x4U $at:ident) => { Load(Loaded::ExtendU, I32, $at.into()) };
    (V128Load32x2S $at:ident) => { Load(Loaded::ExtendS, I64, $at.into()) };
    (V128Load32x2U $at:ident) => { Load(Loaded::ExtendU, I64, $at.into()) };
    (V128Load8Splat $at:ident) => { Load(Loaded::Splat, I8, $at.into()) };
    (V128Load16Splat $at:ident) => { Load(Loaded::Splat, I16, $at.into()) };
    (V128Load32Splat $at:ident) => { Load(Loaded::Splat, I32, $at.into()) };
    (V128Load64Splat $at:ident) => { Load(Loaded::Splat, I64, $at.into()) };
    (V128Load32Zero $at:ident) => { Load(Loaded::Zero, I32, $at.into()) };
    (V128Load64Zero $at:ident) => { Load(Loaded::Zero, I64, $at.into()) };
    (V128Store $at:ident) => { Store($at.into()) };
    (V128Load8Lane $at:ident $lane:ident) => { LoadLane(I8, $lane, $at.into()) };
    (V128Load16Lane $at:ident $lane:ident) => { LoadLane(I16, $lane, $at.into()) };
    (V128Load32Lane $at:ident $lane:ident) => { LoadLane(I32, $lane, $at.into()) };
    (V128Load64Lane $at:ident $lane:ident) => { LoadLane(I64, $lane, $at.into()) };
    (V128Store8Lane $at:ident $lane:ident) => { StoreLane(I8, $lane, $at.into()) };
    (V128Store16Lane $at:ident $lane:ident) => { StoreLane(I16, $lane, $at.into()) };
    (V128Store32Lane $at:ident $lane:ident) => { StoreLane(I32, $lane, $at.into()) };
    (V128Store64Lane $at:ident $lane:ident) => { StoreLane(I64, $lane, $at.into()) };
    (V128Not) => { Plain(Not, I8) };
    (V128And) => { Plain(And, I8) };
    (V128AndNot) => { Plain(AndNot, I8) };
    (V128Or) => { Plain(Or, I8) };
    (V128Xor) => { Plain(Xor, I8) };
    (V128Bitselect) => { Plain(BitSelect, I8) };
    (V128AnyTrue) => { Plain(AnyTrue, I8) };

    (I8x16ExtractLaneS $lane:ident) => { GetLaneS(I8, $lane) };
    (I8x16ExtractLaneU $lane:ident) => { GetLane(I8, $lane) };
    (I8x16ReplaceLane $lane:ident) => { SetLane(I8, $lane) };
    (I8x16Swizzle) => { Plain(Swizzle, I8) };
    (I8x16Splat) => { Splat(I8) };
    (I8x16Eq) => { Plain(Eq, I8) };
    (I8x16Ne) => { Plain(Ne, I8) };
    (I8x16LtS) => { Plain(Lt, I8) };
    (I8x16LtU) => { Plain(LtU, I8) };
    (I8x16GtS) => { Swapped(Lt, I8) };
    (I8x16GtU) => { Swapped(LtU, I8) };
    (I8x16LeS) => { Plain(Le, I8) };
    (I8x16LeU) => { Plain(LeU, I8) };
    (I8x16GeS) => { Swapped(Le, I8) };
    (I8x16GeU) => { Swapped(LeU, I8) };
    (I8x16Abs) => { Plain(Abs, I8) };
    (I8x16Neg) => { Plain(Neg, I8) };
    (I8x16Popcnt) => { Plain(Popcnt, I8) };
    (I8x16AllTrue) => { Plain(AllTrue, I8) };
    (I8x16Bitmask) => { Plain(Bitmask, I8) };
    (I8x16NarrowI16x8S) => { Plain(NarrowS, I8) };
    (I8x16NarrowI16x8U) => { Plain(NarrowU, I8) };
    (I8x16Shl) => { Plain(Shl, I8) };
    (I8x16ShrS) => { Plain(ShrS, I8) };
    (I8x16ShrU) => { Plain(ShrU, I8) };
    (I8x16Add) => { Plain(Add, I8) };
    (I8x16AddSatS) => { Plain(AddSatS, I8) };
    (I8x16AddSatU) => { Plain(AddSatU, I8) };
    (I8x16Sub) => { Plain(Sub, I8) };
    (I8x16SubSatS) => { Plain(SubSatS, I8) };
    (I8x16SubSatU) => { Plain(SubSatU, I8) };
    (I8x16MinS) => { Plain(MinS, I8) };
    (I8x16MinU) => { Plain(MinU, I8) };
    (I8x16MaxS) => { Plain(MaxS, I8) };
    (I8x16MaxU) => { Plain(MaxU, I8) };
    (I8x16AvgrU) => { Plain(AverageU, I8) };
    (I8x16RelaxedSwizzle) => { Plain(Swizzle, I8) };
    (I8x16RelaxedLaneselect) => { Plain(BitSelect, I8) };

    (I16x8ExtractLaneS $lane:ident) => { GetLaneS(I16, $lane) };
    (I16x8ExtractLaneU $lane:ident) => { GetLane(I16, $lane) };
    (I16x8ReplaceLane $lane:ident) => { SetLane(I16, $lane) };
    (I16x8Splat) => { Splat(I16) };
    (I16x8Eq) => { Plain(Eq, I16) };
    (I16x8Ne) => { Plain(Ne, I16) };
    (I16x8LtS) => { Plain(Lt, I16) };
    (I16x8LtU) => { Plain(LtU, I16) };
    (I16x8GtS) => { Swapped(Lt, I16) };
    (I16x8GtU) => { Swapped(LtU, I16) };
    (I16x8LeS) => { Plain(Le, I16) };
    (I16x8LeU) => { Plain(LeU, I16) };
    (I16x8GeS) => { Swapped(Le, I16) };
    (I16x8GeU) => { Swapped(LeU, I16) };
    (I16x8ExtAddPairwiseI8x16S) => { Plain(AddPairsS, I16) };
    (I16x8ExtAddPairwiseI8x16U) => { Plain(AddPairsU, I16) };
    (I16x8Abs) => { Plain(Abs, I16) };
    (I16x8Neg) => { Plain(Neg, I16) };
    (I16x8Q15MulrSatS) => { Plain(MulQ15, I16) };
    (I16x8AllTrue) => { Plain(AllTrue, I16) };
    (I16x8Bitmask) => { Plain(Bitmask, I16) };
    (I16x8NarrowI32x4S) => { Plain(NarrowS, I16) };
    (I16x8NarrowI32x4U) => { Plain(NarrowU, I16) };
    (I16x8ExtendLowI8x16S) => { Plain(ExtendLowS, I16) };
    (I16x8ExtendHighI8x16S) => { Plain(ExtendHighS, I16) };
    (I16x8ExtendLowI8x16U) => { Plain(ExtendLowU, I16) };
    (I16x8ExtendHighI8x16U) => { Plain(ExtendHighU, I16) };
    (I16x8Shl) => { Plain(Shl, I16) };
    (I16x8ShrS) => { Plain(ShrS, I16) };
    (I16x8ShrU) => { Plain(ShrU, I16) };
    (I16x8Add) => { Plain(Add, I16) };
    (I16x8AddSatS) => { Plain(AddSatS, I16) };
    (I16x8AddSatU) => { Plain(AddSatU, I16) };
    (I16x8Sub) => { Plain(Sub, I16) };
    (I16x8SubSatS) => { Plain(SubSatS, I16) };
    (I16x8SubSatU) => { Plain(SubSatU, I16) };
    (I16x8Mul) => { Plain(Mul, I16) };
    (I16x8MinS) => { Plain(MinS, I16) };
    (I16x8MinU) => { Plain(MinU, I16) };
    (I16x8MaxS) => { Plain(MaxS, I16) };
    (I16x8MaxU) => { Plain(MaxU, I16) };
    (I16x8AvgrU) => { Plain(AverageU, I16) };
    (I16x8ExtMulLowI8x16S) => { Plain(MulLowS, I16) };
    (I16x8ExtMulHighI8x16S) => { Plain(MulHighS, I16) };
    (I16x8ExtMulLowI8x16U) => { Plain(MulLowU, I16) };
    (I16x8ExtMulHighI8x16U) => { Plain(MulHighU, I16) };
    (I16x8RelaxedLaneselect) => { Plain(BitSelect, I8) };
    (I16x8RelaxedQ15mulrS) => { Plain(MulQ15, I16) };
    (I16x8RelaxedDotI8x16I7x16S) => { DotBytes };

    (I32x4ExtractLane $lane:ident) => { GetLane(I32, $lane) };
    (I32x4ReplaceLane $lane:ident) => { SetLane(I32, $lane) };
    (I32x4Splat) => { Splat(I32) };
    (I32x4Eq) => { Plain(Eq, I32) };
    (I32x4Ne) => { Plain(Ne, I32) };
    (I32x4LtS) => { Plain(Lt, I32) };
    (I32x4LtU) => { Plain(LtU, I32) };
    (I32x4GtS) => { Swapped(Lt, I32) };
    (I32x4GtU) => { Swapped(LtU, I32) };
    (I32x4LeS) => { Plain(Le, I32) };
    (I32x4LeU) => { Plain(LeU, I32) };
    (I32x4GeS) => { Swapped(Le, I32) };
    (I32x4GeU) => { Swapped(LeU, I32) };
    (I32x4ExtAddPairwiseI16x8S) => { Plain(AddPairsS, I32) };
    (I32x4ExtAddPairwiseI16x8U) => { Plain(AddPairsU, I32) };
    (I32x4Abs) => { Plain(Abs, I32) };
    (I32x4Neg) => { Plain(Neg, I32) };
    (I32x4AllTrue) => { Plain(AllTrue, I32) };
    (I32x4Bitmask) => { Plain(Bitmask, I32) };
    (I32x4ExtendLowI16x8S) => { Plain(ExtendLowS, I32) };
    (I32x4ExtendHighI16x8S) => { Plain(ExtendHighS, I32) };
    (I32x4ExtendLowI16x8U) => { Plain(ExtendLowU, I32) };
    (I32x4ExtendHighI16x8U) => { Plain(ExtendHighU, I32) };
    (I32x4Shl) => { Plain(Shl, I32) };
    (I32x4ShrS) => { Plain(ShrS, I32) };
    (I32x4ShrU) => { Plain(ShrU, I32) };
    (I32x4Add) => { Plain(Add, I32) };
    (I32x4Sub) => { Plain(Sub, I32) };
    (I32x4Mul) => { Plain(Mul, I32) };
    (I32x4MinS) => { Plain(MinS, I32) };
    (I32x4MinU) => { Plain(MinU, I32) };
    (I32x4MaxS) => { Plain(MaxS, I32) };
    (I32x4MaxU) => { Plain(MaxU, I32) };
    (I32x4DotI16x8S) => { Plain(Dot, I32) };
    (I32x4ExtMulLowI16x8S) => { Plain(MulLowS, I32) };
    (I32x4ExtMulHighI16x8S) => { Plain(MulHighS, I32) };
    (I32x4ExtMulLowI16x8U) => { Plain(MulLowU, I32) };
    (I32x4ExtMulHighI16x8U) => { Plain(MulHighU, I32) };
    (I32x4TruncSatF32x4S) => { Plain(FromF32S, I32) };
    (I32x4TruncSatF32x4U) => { Plain(FromF32U, I32) };
    (I32x4TruncSatF64x2SZero) => { Plain(FromF64S, I32) };
    (I32x4TruncSatF64x2UZero) => { Plain(FromF64U, I32) };
    (I32x4RelaxedTruncF32x4S) => { Plain(FromF32S, I32) };
    (I32x4RelaxedTruncF32x4U) => { Plain(FromF32U, I32) };
    (I32x4RelaxedTruncF64x2SZero) => { Plain(FromF64S, I32) };
    (I32x4RelaxedTruncF64x2UZero) => { Plain(FromF64U, I32) };
    (I32x4RelaxedLaneselect) => { Plain(BitSelect, I8) };
    (I32x4RelaxedDotI8x16I7x16AddS) => { DotBytesAdd };

    (I64x2ExtractLane $lane:ident) => { GetLane(I64, $lane) };
    (I64x2ReplaceLane $lane:ident) => { SetLane(I64, $lane) };
    (I64x2Splat) => { Splat(I64) };
    (I64x2Eq) => { Plain(Eq, I64) };
    (I64x2Ne) => { Plain(Ne, I64) };
    (I64x2LtS) => { Plain(Lt, I64) };
    (I64x2GtS) => { Swapped(Lt, I64) };
    (I64x2LeS) => { Plain(Le, I64) };
    (I64x2GeS) => { Swapped(Le, I64) };
    (I64x2Abs) => { Plain(Abs, I64) };
    (I64x2Neg) => { Plain(Neg, I64) };
    (I64x2AllTrue) => { Plain(AllTrue, I64) };
    (I64x2Bitmask) => { Plain(Bitmask, I64) };
    (I64x2ExtendLowI32x4S) => { Plain(ExtendLowS, I64) };
    (I64x2ExtendHighI32x4S) => { Plain(ExtendHighS, I64) };
    (I64x2ExtendLowI32x4U) => { Plain(ExtendLowU, I64) };
    (I64x2ExtendHighI32x4U) => { Plain(ExtendHighU, I64) };
    (I64x2Shl) => { Plain(Shl, I64) };
    (I64x2ShrS) => { Plain(ShrS, I64) };
    (I64x2ShrU) => { Plain(ShrU, I64) };
    (I64x2Add) => { Plain(Add, I64) };
    (I64x2Sub) => { Plain(Sub, I64) };
    (I64x2Mul) => { Plain(Mul, I64) };
    (I64x2ExtMulLowI32x4S) => { Plain(MulLowS, I64) };
    (I64x2ExtMulHighI32x4S) => { Plain(MulHighS, I64) };
    (I64x2ExtMulLowI32x4U) => { Plain(MulLowU, I64) };
    (I64x2ExtMulHighI32x4U) => { Plain(MulHighU, I64) };
    (I64x2RelaxedLaneselect) => { Plain(BitSelect, I8) };

    (F32x4ExtractLane $lane:ident) => { GetLane(F32, $lane) };
    (F32x4ReplaceLane $lane:ident) => { SetLane(F32, $lane) };
    (F32x4Splat) => { Splat(F32) };
    (F32x4Eq) => { Plain(Eq, F32) };
    (F32x4Ne) => { Plain(Ne, F32) };
    (F32x4Lt) => { Plain(Lt, F32) };
    (F32x4Gt) => { Swapped(Lt, F32) };
    (F32x4Le) => { Plain(Le, F32) };
    (F32x4Ge) => { Swapped(Le, F32) };
    (F32x4Ceil) => { Plain(Ceil, F32) };
    (F32x4Floor) => { Plain(Floor, F32) };
    (F32x4Trunc) => { Plain(Trunc, F32) };
    (F32x4Nearest) => { Plain(Nearest, F32) };
    (F32x4Abs) => { Plain(Abs, F32) };
    (F32x4Neg) => { Plain(Neg, F32) };
    (F32x4Sqrt) => { Plain(Sqrt, F32) };
    (F32x4Add) => { Plain(Add, F32) };
    (F32x4Sub) => { Plain(Sub, F32) };
    (F32x4Mul) => { Plain(Mul, F32) };
    (F32x4Div) => { Plain(Div, F32) };
    (F32x4Min) => { Plain(Min, F32) };
    (F32x4Max) => { Plain(Max, F32) };
    (F32x4PMin) => { Plain(PseudoMin, F32) };
    (F32x4PMax) => { Plain(PseudoMax, F32) };
    (F32x4ConvertI32x4S) => { Plain(FromIntS, F32) };
    (F32x4ConvertI32x4U) => { Plain(FromIntU, F32) };
    (F32x4DemoteF64x2Zero) => { Plain(Demote, F32) };
    (F32x4RelaxedMadd) => { Plain(MulAdd, F32) };
    (F32x4RelaxedNmadd) => { NegatedMulAdd(F32) };
    (F32x4RelaxedMin) => { Plain(Min, F32) };
    (F32x4RelaxedMax) => { Plain(Max, F32) };

    (F64x2ExtractLane $lane:ident) => { GetLane(F64, $lane) };
    (F64x2ReplaceLane $lane:ident) => { SetLane(F64, $lane) };
    (F64x2Splat) => { Splat(F64) };
    (F64x2Eq) => { Plain(Eq, F64) };
    (F64x2Ne) => { Plain(Ne, F64) };
    (F64x2Lt) => { Plain(Lt, F64) };
    (F64x2Gt) => { Swapped(Lt, F64) };
    (F64x2Le) => { Plain(Le, F64) };
    (F64x2Ge) => { Swapped(Le, F64) };
    (F64x2Ceil) => { Plain(Ceil, F64) };
    (F64x2Floor) => { Plain(Floor, F64) };
    (F64x2Trunc) => { Plain(Trunc, F64) };
    (F64x2Nearest) => { Plain(Nearest, F64) };
    (F64x2Abs) => { Plain(Abs, F64) };
    (F64x2Neg) => { Plain(Neg, F64) };
    (F64x2Sqrt) => { Plain(Sqrt, F64) };
    (F64x2Add) => { Plain(Add, F64) };
    (F64x2Sub) => { Plain(Sub, F64) };
    (F64x2Mul) => { Plain(Mul, F64) };
    (F64x2Div) => { Plain(Div, F64) };
    (F64x2Min) => { Plain(Min, F64) };
    (F64x2Max) => { Plain(Max, F64) };
    (F64x2PMin) => { Plain(PseudoMin, F64) };
    (F64x2PMax) => { Plain(PseudoMax, F64) };
    (F64x2ConvertLowI32x4S) => { Plain(FromIntS, F64) };
    (F64x2ConvertLowI32x4U) => { Plain(FromIntU, F64) };
    (F64x2PromoteLowF32x4) => { Plain(Promote, F64) };
    (F64x2RelaxedMadd) => { Plain(MulAdd, F64) };
    (F64x2RelaxedNmadd) => { NegatedMulAdd(F64) };
    (F64x2RelaxedMin) => { Plain(Min, F64) };
    (F64x2RelaxedMax) => { Plain(Max, F64) };
}

macro_rules! visit_all {
    ($(@$proposal:ident $op:ident $({ $($arg:ident: $ty:ty),* })? => $visit:ident ($($arity:tt)*))*) => {$(
        fn $visit(&mut self $($(, $arg: $ty)*)?) -> Result<StackOp> {
            self.validator.simd_visitor(self.offset).$visit($($($arg),*)?)?;
            Ok(StackOp::Vector(visit_all!(self $op $($($arg)*)?)))
        }
    )*};
    ($decoder:ident V128Const $value:ident) => { $decoder.with_wide(Const, *$value.bytes()) };
    ($decoder:ident I8x16Shuffle $lanes:ident) => { $decoder.with_wide(Shuffle, $lanes) };
    ($decoder:ident $($operator:ident)*) => { vector_step!($($operator)*) };
}

impl<'a> VisitSimdOperator<'a> for Decoder<'a> {
    wasmparser::for_each_visit_simd_operator!(visit_all);
}
