//! `__builtin_cpu_supports`, which needs no library and no constructor. Each place asks `cpuid` once, and keeps the answer.

use std::fmt::Write;

use ir::{Arch, Extensions, System, Type, Value};

use super::Lowerer;

/// In `ecx` of leaf 1: the system says which registers it saves.
const TELLS_OF_REGISTERS: u32 = 27;
/// Those of AVX, and those of AVX-512.
const SAVED: [(&str, u32); 2] = [("avx", 0x06), ("avx512f", 0xe6)];

impl Lowerer<'_, '_> {
    pub(super) fn supports(&mut self, wanted: Extensions) -> Value {
        // What is kept is zero at first, then 1 for no and 3 for yes.
        let zeros = if self.types.target.system() == System::Macos { "__DATA,__bss" } else { ".bss" };
        let mut text = format!(
            ".pushsection {zeros}\n.balign 4\n7: .zero 4\n.popsection\nmov 7b(%%rip), %0\ntest %0, %0\njnz 9f\nmov $1, %0\n"
        );
        let mut ask = |leaf: u32, register: u8, bit: u32| {
            let (first, register) = (leaf & 1 << 31, ["eax", "ebx", "ecx", "edx"][usize::from(register)]);
            _ = writeln!(
                text,
                "mov ${first}, %%eax\ncpuid\ncmp ${leaf}, %%eax\njb 8f\nmov ${leaf}, %%eax\nxor %%ecx, %%ecx\ncpuid"
            );
            _ = writeln!(text, "bt ${bit}, %%{register}\njnc 8f");
        };
        wanted.iter().for_each(|it| ask(it.probe.leaf, it.probe.register, it.probe.bit.into()));
        if let Some((_, saved)) = SAVED.into_iter().rfind(|it| wanted.has(Arch::X86_64, it.0)) {
            ask(1, 2, TELLS_OF_REGISTERS);
            _ = writeln!(text, "xor %%ecx, %%ecx\nxgetbv\nnot %%eax\ntest ${saved}, %%eax\njnz 8f");
        }
        text += "mov $3, %0\n8: mov %0, 7b(%%rip)\n9: shr %0";
        let mut asm = ir::machine::statement(&text, Type::I32, &[], false);
        asm.clobbers = ["rax", "rbx", "rcx", "rdx"].map(String::from).into();
        self.builder.asm(asm, Type::I32, &[])
    }
}
