/* longjmp on WebAssembly. setjmp is no function here: the back end fills the buffer in place of each call. */
#include <setjmp.h>

#include "system/wasip1/instructions.h"

/* The word that setjmp gives when it returns again. */
enum { JUMP_VALUE = 3 };

void __save_signal_mask(sigjmp_buf buffer, int wanted);

struct __jmp_buf *__with_signal_mask(sigjmp_buf buffer, int wanted) {
    __save_signal_mask(buffer, wanted);
    return buffer;
}

void _longjmp(jmp_buf buffer, int value) {
    buffer->__registers[JUMP_VALUE] = value ? value : 1;
    __wasm32_long_jump(buffer);
}
