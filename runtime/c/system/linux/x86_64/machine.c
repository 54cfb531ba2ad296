/* The entry point, and the other code of Linux on x86-64 that handles the stack or registers itself. */
#define _GNU_SOURCE
#include <signal.h>

#include "system/system.h"
#include "system/unix/kernel.h"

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

__attribute__((naked)) int __clone_thread(long flags, void *stack_top, int *id, void *pointer,
                                          void (*entry)(void)) {
    __asm__("mov %r8, %r9\n" /* the new thread gets a copy of the registers */
            "mov %rcx, %r8\n"
            "mov %rdx, %r10\n"
            "mov $56, %eax\n" /* clone */
            "syscall\n"
            "test %eax, %eax\n"
            "jz 1f\n"
            "ret\n"
            "1: xor %ebp, %ebp\n"
            "call *%r9\n"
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

struct __fault __fault_context(void *ucontext) {
    const greg_t *registers = ((ucontext_t *)ucontext)->uc_mcontext.gregs;
    return (struct __fault){.pc = registers[REG_RIP], .sp = registers[REG_RSP], .fp = registers[REG_RBP]};
}
