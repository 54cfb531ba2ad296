/* Throwing on x86-64: puts the caller's frame in a `struct __wasm_frame`, and goes on in what that becomes. */
#include "support/label.h"
#include "wasm/unwind/unwind.h"

__attribute__((naked)) _Noreturn void __wasm_unwind(void) {
    __asm__("pop %rax\n"
            "mov %rsp, %rcx\n"
            "push %r15\n"
            "push %r14\n"
            "push %r13\n"
            "push %r12\n"
            "push %rbx\n"
            "push %rcx\n"
            "push %rax\n"
            "push %rbp\n"
            "mov %rsp, %rdi\n"
            "call " LABEL(__wasm_find_handler) "\n"
            "pop %rbp\n"
            "pop %rax\n"
            "pop %rcx\n"
            "pop %rbx\n"
            "pop %r12\n"
            "pop %r13\n"
            "pop %r14\n"
            "pop %r15\n"
            "mov %rcx, %rsp\n"
            "jmp *%rax");
}
