/* WebAssembly has no floating-point flags, and always rounds to nearest. Part of <fenv.h>. */
#pragma once

#define FE_ALL_EXCEPT 0
#define FE_TONEAREST 0

typedef unsigned int fexcept_t;

typedef struct {
    unsigned int __unused;
} fenv_t;
