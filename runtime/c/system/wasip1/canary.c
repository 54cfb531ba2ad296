/* The value that a stack protector puts beside a function's arrays. */
#include <stdlib.h>

#include "system/system.h"

/* Only this initializer brings the function into a program, and _start calls it if it is there. So a
   program without a protector asks the engine for no random bytes. */
uintptr_t __stack_chk_guard = (uintptr_t)__choose_canary;

void __choose_canary(void) {
    __stack_chk_guard = canary_from(arc4random());
}
