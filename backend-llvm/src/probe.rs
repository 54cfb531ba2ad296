//! How a function touches each page of a large frame.
//!
//! LLVM's inline probes are a loop in the prologue. After one, its x86 back end forgets to save the float
//! registers that `va_arg` reads. So there a variadic function calls a routine of the module's own.

use ir::{Arch, Decls, Func};

use crate::writer::quoted;

pub const ROUTINE: &str = "@__bootlift_probe_stack";

/// Gets the number of bytes in `rax`, and changes no register.
const CODE: &str = "push %rbp
mov %rsp, %rbp
push %rax
jmp 2f
1: sub $$4096, %rsp
test %rsp, (%rsp)
2: sub $$4096, %rax
ja 1b
add $$4096, %rax
sub %rax, %rsp
test %rsp, (%rsp)
mov -8(%rbp), %rax
leave
ret";

pub fn calls_routine(decls: &Decls, func: &Func) -> bool {
    decls.target.arch() == Arch::X86_64 && decls[func.sig].variadic.is_some()
}

pub fn attribute(decls: &Decls, func: &Func) -> &'static str {
    match calls_routine(decls, func) {
        true => "\"probe-stack\"=\"__bootlift_probe_stack\"",
        false => "\"probe-stack\"=\"inline-asm\"",
    }
}

pub fn definition() -> String {
    let body = format!("  call void asm sideeffect {}, \"\"()\n  unreachable", quoted(CODE.as_bytes()));
    format!("define internal void {ROUTINE}() naked noinline nounwind {{\n{body}\n}}\n")
}
