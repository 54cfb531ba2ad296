/* The entry point, and the other code of Linux on x86-64 that handles the stack or registers itself. */
#define _GNU_SOURCE
#include <signal.h>

#include "system/system.h"
#include "system/unix/thread.h"

enum { ARCH_SET_FS = 0x1002 };

__attribute__((naked)) void _start(void) {
    __asm__("xor %ebp, %ebp\n" /* ends the chain of frames */
            "call __check_processor\n"
            "mov %rsp, %rdi\n"
            "and $-16, %rsp\n"
            "call __start_program\n"
            "hlt");
}

void __set_thread_pointer(void *pointer) {
    KERNEL(arch_prctl, ARCH_SET_FS, pointer);
}

/* Debuggers know a signal frame by exactly the last two instructions. */
__attribute__((naked)) void __return_from_signal(void) {
    __asm__("nop; nop; nop; nop\n"
            "mov $15, %rax\n" /* rt_sigreturn */
            "syscall");
}

__attribute__((naked)) int __clone(long flags, struct clone_start *start, int *parent_id, int *child_id,
                                   void *pointer) {
    __asm__("mov %rcx, %r10\n"
            "mov $56, %eax\n" /* clone */
            "syscall\n"
            "test %eax, %eax\n"
            "jz 1f\n"
            "ret\n"
            "1: xor %ebp, %ebp\n"
            "pop %rax\n"
            "pop %rdi\n"
            "call *%rax\n"
            "mov %eax, %edi\n"
            "mov $60, %eax\n" /* exit */
            "syscall\n"
            "hlt");
}

__attribute__((naked)) void __unmap_and_exit(void *mapping, unsigned long size) {
    __asm__("mov $11, %eax\n" /* munmap */
            "syscall\n"
            "xor %edi, %edi\n"
            "mov $60, %eax\n" /* exit */
            "syscall\n"
            "hlt");
}

__attribute__((naked)) long __call_unless(const char *flag, struct call_window *window, long number,
                                          const long words[6]) {
    __asm__("push %rbx\n" /* the window may start again after a system call, which overwrites all that is free */
            "mov %rdi, %rbx\n"
            "lea 1f(%rip), %rax\n"
            "mov %rax, 0(%rsi)\n"
            "lea 2f(%rip), %rax\n"
            "mov %rax, 8(%rsi)\n"
            "mov %rdx, %rax\n"
            "mov 0(%rcx), %rdi\n"
            "mov 8(%rcx), %rsi\n"
            "mov 16(%rcx), %rdx\n"
            "mov 24(%rcx), %r10\n"
            "mov 32(%rcx), %r8\n"
            "mov 40(%rcx), %r9\n"
            "1: cmpb $0, (%rbx)\n"
            "jne 3f\n"
            "syscall\n"
            "2: pop %rbx\n"
            "ret\n"
            "3: mov $-4, %rax\n" /* EINTR */
            "jmp 2b");
}

uintptr_t *__resumption_address(ucontext_t *context) {
    return (uintptr_t *)&context->uc_mcontext.gregs[REG_RIP];
}

struct __fault __fault_context(void *ucontext) {
    const greg_t *registers = ((ucontext_t *)ucontext)->uc_mcontext.gregs;
    return (struct __fault){.pc = registers[REG_RIP], .sp = registers[REG_RSP], .fp = registers[REG_RBP]};
}
