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
    /// How many vector constants a loop keeps in registers. x86-64 has few, and can read one as a part of the
    /// instruction that needs it.
    pub vector_constants: usize,
    /// Whether an address can have a scaled index beside its base and its offset.
    pub indexes_with_offset: bool,
    /// Whether a small loop gains enough by doing several turns for each test. Arm's small cores have no room for it.
    pub batches_turns: bool,
}

impl Costs {
    #[inline]
    pub fn of(target: Target, cpu: Cpu) -> Costs {
        let arch = target.arch();
        Costs {
            loop_registers: if arch == Arch::X86_64 { 11 } else { 22 },
            registers_across_calls: if arch == Arch::X86_64 { 5 } else { 9 },
            multiply: 2,
            count_zeros: if cpu.has(arch, Feature::BitManipulation) { 1 } else { 2 },
            multiplies_to_divide: arch != Arch::Wasm32,
            vector_constants: match arch {
                Arch::X86_64 => 4,
                Arch::Aarch64 => 14,
                Arch::Wasm32 => 0,
            },
            batches_turns: arch == Arch::X86_64,
            indexes_with_offset: arch == Arch::X86_64,
        }
    }
}
