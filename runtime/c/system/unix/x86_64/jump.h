/* Non-local jumps. A buffer holds the registers that a call preserves, then the caller's stack pointer and
   the return address. */
#pragma once
#include "support/label.h"

enum { SAVED_STACK_POINTER = 6 };

#define SAVE_REGISTERS \
    "mov %rbx, 0(%rdi)\n" \
    "mov %rbp, 8(%rdi)\n" \
    "mov %r12, 16(%rdi)\n" \
    "mov %r13, 24(%rdi)\n" \
    "mov %r14, 32(%rdi)\n" \
    "mov %r15, 40(%rdi)\n" \
    "lea 8(%rsp), %rax\n" \
    "mov %rax, 48(%rdi)\n" \
    "mov (%rsp), %rax\n" \
    "mov %rax, 56(%rdi)\n"

#define RETURN_WITHOUT_MASK \
    "xor %eax, %eax\n" \
    "mov %eax, 64(%rdi)\n" /* __has_mask */ \
    "ret"

#define SAVE_MASK_AND_RETURN \
    "push %rax\n" /* aligns the stack */ \
    "call " LABEL(__save_signal_mask) "\n" \
    "pop %rax\n" \
    "xor %eax, %eax\n" \
    "ret"

#define RESTORE_AND_RETURN \
    "mov %esi, %eax\n" \
    "cmp $1, %eax\n" /* carries only for 0, which becomes 1 */ \
    "adc $0, %eax\n" \
    "mov 0(%rdi), %rbx\n" \
    "mov 8(%rdi), %rbp\n" \
    "mov 16(%rdi), %r12\n" \
    "mov 24(%rdi), %r13\n" \
    "mov 32(%rdi), %r14\n" \
    "mov 40(%rdi), %r15\n" \
    "mov 56(%rdi), %rdx\n" \
    "mov 48(%rdi), %rsp\n" \
    "jmp *%rdx"
