//! The levels of processor that `-march` chooses among, and what each one adds.

use crate::Arch;

/// The instructions that the output may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cpu {
    /// `x86-64-v2`, `armv8-a`, or wasm without vectors.
    #[default]
    Baseline,
    /// The first x86-64, with SSE2 and no more.
    V1,
    /// `x86-64-v3`.
    V3,
    /// Wasm with vectors.
    Simd128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Float and vector instructions whose result need not replace an operand. On x86-64 that is AVX2.
    ThreeOperands,
    /// Counts of leading and trailing zeros, and-not, and shifts by any register. On x86-64: LZCNT, BMI1 and BMI2.
    BitManipulation,
    FusedMultiplyAdd,
    /// SSE3 to SSE4.2, and `popcnt`.
    Sse4,
    /// Vectors of 16 bytes. A wasm module should need them only if its source has them or asks for them.
    Vectors,
    /// Vectors of 32 bytes, and accesses to only some of a vector's lanes.
    WideVectors,
    /// Shifts with a count for each lane.
    ShiftsByLane,
    /// What SSE has beyond wasm: sums of distances, top halves of products, conversions that do not saturate, and
    /// loads that extend.
    SseLanes,
}

impl Cpu {
    #[inline]
    pub fn has(self, arch: Arch, feature: Feature) -> bool {
        use Feature::*;
        match (arch, feature) {
            (Arch::X86_64, Vectors | SseLanes | Sse4) => self != Cpu::V1,
            (Arch::X86_64, _) => self == Cpu::V3,
            (_, WideVectors | SseLanes | Sse4) => false,
            (Arch::Aarch64, _) => true,
            (Arch::Wasm32, Vectors) => self == Cpu::Simd128,
            (Arch::Wasm32, _) => matches!(feature, ThreeOperands | BitManipulation),
        }
    }
}
