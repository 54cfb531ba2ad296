//! What the optimizer needs to know of a machine to judge whether a change pays.

use crate::{Arch, Cpu, Feature, Target};

/// Times are in plain instructions, such as additions.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    /// The registers that values may keep throughout a loop, without and with calls in it.
    pub loop_registers: usize,
    pub registers_across_calls: usize,
    pub multiply: u8,
    pub count_zeros: u8,
    /// Whether a division by a constant should become a multiplication. Wasm has no high product, and its engines
    /// see to that themselves.
    pub multiplies_to_divide: bool,
    /// Whether a vector constant takes an instruction of its own. x86-64 reads it as a part of the one that needs it.
    pub loads_vector_constants: bool,
    /// Whether code may gain vectors. A wasm module should need them only if its source has them.
    pub gains_vectors: bool,
}

impl Costs {
    #[inline]
    pub fn of(target: Target, cpu: Cpu) -> Costs {
        let arch = target.arch();
        Costs {
            loop_registers: 11,
            registers_across_calls: 5,
            multiply: 2,
            count_zeros: if cpu.has(arch, Feature::BitManipulation) { 1 } else { 2 },
            multiplies_to_divide: arch != Arch::Wasm32,
            loads_vector_constants: arch == Arch::Aarch64,
            gains_vectors: arch != Arch::Wasm32,
        }
    }
}
