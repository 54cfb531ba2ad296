/* Throwing on AArch64: puts the caller's frame in a `struct __wasm_frame`, and goes on in what that becomes. */
#include "support/label.h"
#include "wasm/unwind/unwind.h"

/* The two instructions store or load two registers and one. The stack pointer passes through x9. */
#define FRAME(pair, single) \
    pair " x29, x30, [sp, #0]\n" \
    pair " x9, x19, [sp, #16]\n" \
    pair " x20, x21, [sp, #32]\n" \
    pair " x22, x23, [sp, #48]\n" \
    pair " x24, x25, [sp, #64]\n" \
    pair " x26, x27, [sp, #80]\n" \
    single " x28, [sp, #96]\n" \
    pair " d8, d9, [sp, #104]\n" \
    pair " d10, d11, [sp, #120]\n" \
    pair " d12, d13, [sp, #136]\n" \
    pair " d14, d15, [sp, #152]\n"

__attribute__((naked)) _Noreturn void __wasm_unwind(void) {
    __asm__("mov x9, sp\n"
            "sub sp, sp, #176\n"
            FRAME("stp", "str")
            "mov x0, sp\n"
            "bl " LABEL(__wasm_find_handler) "\n"
            FRAME("ldp", "ldr")
            "mov sp, x9\n"
            "br x30");
}
