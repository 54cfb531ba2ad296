/* Running a function on another stack. */
#include "system/system.h"

__attribute__((naked)) void __call_on_stack(void *top, void (*function)(void *), void *argument) {
    __asm__("push %rbp\n"
            "mov %rsp, %rbp\n"
            "mov %rdi, %rsp\n"
            "mov %rdx, %rdi\n"
            "call *%rsi\n"
            "mov %rbp, %rsp\n"
            "pop %rbp\n"
            "ret");
}
