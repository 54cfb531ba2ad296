/* The entry point, and the other code of Linux on AArch64 that handles the stack or registers itself. */
#include <signal.h>
#include <sys/auxv.h>

#include "system/linux/elf.h"
#include "system/system.h"
#include "system/unix/thread.h"

enum { FRAME_POINTER = 29 };

unsigned long __page_size;

/* What a stack protector reads. */
uintptr_t __stack_chk_guard;

__attribute__((naked)) void _start(void) {
    __asm__("mov x29, #0\n" /* ends the chain of frames */
            "mov x0, sp\n"
            "bl __start_program\n"
            "udf #0");
}

void __set_thread_pointer(void *pointer) {
    __asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory");
    __stack_chk_guard = ((struct thread *)pointer - 1)->canary;
}

void __examine_processor(void) {
    __page_size = find_pair(__auxiliary_vector, AT_PAGESZ);
}

/* Debuggers know a signal frame by exactly the last two instructions. */
__attribute__((naked)) void __return_from_signal(void) {
    __asm__("nop\n"
            "mov x8, #139\n" /* rt_sigreturn */
            "svc #0");
}

__attribute__((naked)) int __clone(long flags, struct clone_start *start, int *parent_id, int *child_id,
                                   void *pointer) {
    __asm__("mov x5, x3\n" /* this kernel takes the last two the other way round */
            "mov x3, x4\n"
            "mov x4, x5\n"
            "mov x8, #220\n" /* clone */
            "svc #0\n"
            "cbz x0, 1f\n"
            "ret\n"
            "1: mov x29, #0\n"
            "ldp x1, x0, [sp], #16\n"
            "blr x1\n"
            "mov x8, #93\n" /* exit */
            "svc #0\n"
            "udf #0");
}

__attribute__((naked)) void __unmap_and_exit(void *mapping, unsigned long size) {
    __asm__("mov x8, #215\n" /* munmap */
            "svc #0\n"
            "mov x0, #0\n"
            "mov x8, #93\n" /* exit */
            "svc #0\n"
            "udf #0");
}

__attribute__((naked)) long __call_unless(const char *flag, struct call_window *window, long number,
                                          const long words[6]) {
    __asm__("mov x9, x0\n"
            "adr x10, 1f\n"
            "adr x11, 2f\n"
            "stp x10, x11, [x1]\n"
            "mov x8, x2\n"
            "ldp x4, x5, [x3, #32]\n"
            "ldp x0, x1, [x3, #0]\n"
            "ldp x2, x3, [x3, #16]\n"
            "1: ldarb w10, [x9]\n"
            "cbnz w10, 3f\n"
            "svc #0\n"
            "2: ret\n"
            "3: mov x0, #-4\n" /* EINTR */
            "ret");
}

uintptr_t *__resumption_address(ucontext_t *context) {
    return (uintptr_t *)&context->uc_mcontext.pc;
}

struct __fault __fault_context(void *ucontext) {
    const mcontext_t *state = &((ucontext_t *)ucontext)->uc_mcontext;
    return (struct __fault){.pc = state->pc, .sp = state->sp, .fp = state->regs[FRAME_POINTER]};
}
