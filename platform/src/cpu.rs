//! The levels of processor that `-march` chooses among, and what each one adds.

use crate::Arch;

/// The instructions that the output may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cpu {
    /// `x86-64-v2`, or `armv8-a`.
    #[default]
    Baseline,
    /// `x86-64-v3`.
    V3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Float and vector instructions whose result need not replace an operand. On x86-64 that is AVX2.
    ThreeOperands,
    /// Counts of leading and trailing zeros, and-not, and shifts by any register. On x86-64: LZCNT, BMI1 and BMI2.
    BitManipulation,
    FusedMultiplyAdd,
}

impl Cpu {
    #[inline]
    pub fn has(self, arch: Arch, feature: Feature) -> bool {
        match arch {
            Arch::X86_64 => self == Cpu::V3,
            Arch::Aarch64 => true,
            Arch::Wasm32 => feature != Feature::FusedMultiplyAdd,
        }
    }
}
