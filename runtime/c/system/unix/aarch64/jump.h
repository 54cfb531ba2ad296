/* Non-local jumps. A buffer holds the registers that a call preserves, the return address among them, and
   then the stack pointer. */
#pragma once
#include "support/label.h"

enum { SAVED_STACK_POINTER = 20 };

/* `pair` is the instruction that stores or loads two registers. */
#define PRESERVED_REGISTERS(pair) \
    pair " x19, x20, [x0, #0]\n" \
    pair " x21, x22, [x0, #16]\n" \
    pair " x23, x24, [x0, #32]\n" \
    pair " x25, x26, [x0, #48]\n" \
    pair " x27, x28, [x0, #64]\n" \
    pair " x29, x30, [x0, #80]\n" \
    pair " d8, d9, [x0, #96]\n" \
    pair " d10, d11, [x0, #112]\n" \
    pair " d12, d13, [x0, #128]\n" \
    pair " d14, d15, [x0, #144]\n"

#define SAVE_REGISTERS \
    PRESERVED_REGISTERS("stp") \
    "mov x2, sp\n" \
    "str x2, [x0, #160]\n"

#define RETURN_WITHOUT_MASK \
    "str xzr, [x0, #176]\n" /* __has_mask */ \
    "mov x0, #0\n" \
    "ret"

#define SAVE_MASK_AND_RETURN \
    "stp x29, x30, [sp, #-16]!\n" \
    "bl " LABEL(__save_signal_mask) "\n" \
    "ldp x29, x30, [sp], #16\n" \
    "mov x0, #0\n" \
    "ret"

#define RESTORE_AND_RETURN \
    PRESERVED_REGISTERS("ldp") \
    "ldr x2, [x0, #160]\n" \
    "mov sp, x2\n" \
    "cmp w1, #0\n" \
    "csinc w0, w1, wzr, ne\n" /* 0 becomes 1 */ \
    "ret"
