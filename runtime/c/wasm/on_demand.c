/* Finds the functions that `bootlift run` has compiled since the program started. */
#include "system/function_table.h"

/* Its offsets count from `__function_table` too. */
extern const struct __function_table __wasm_late_functions;

const struct __function_entry *__wasm_late_function_at(uintptr_t pc) {
    const struct __function_entry *function = function_in(&__wasm_late_functions, pc);
    return function ? function : function_at(pc);
}
