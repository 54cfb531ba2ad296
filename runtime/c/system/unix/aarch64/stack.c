/* Running a function on another stack. */
#include "system/system.h"

__attribute__((naked)) void __call_on_stack(void *top, void (*function)(void *), void *argument) {
    __asm__("stp x29, x30, [sp, #-16]!\n"
            "mov x29, sp\n"
            "mov sp, x0\n"
            "mov x0, x2\n"
            "blr x1\n"
            "mov sp, x29\n"
            "ldp x29, x30, [sp], #16\n"
            "ret");
}
