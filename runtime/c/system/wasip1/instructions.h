/* Functions that nothing defines: the back end writes an instruction in place of each call. */
#pragma once
#include <stddef.h>

/* In pages. Growing gives the old size, or SIZE_MAX if the engine refuses. */
size_t __wasm32_memory_size(void);
size_t __wasm32_memory_grow(size_t pages);

/* The two runs may overlap. */
void __wasm32_memory_copy(void *to, const void *from, size_t size);
void __wasm32_memory_fill(void *to, int byte, size_t size);

/* Throws the buffer to the function whose setjmp filled it. */
_Noreturn void __wasm32_long_jump(void *buffer);
