/* The checks behind _FORTIFY_SOURCE. The __NAME_chk functions have glibc's names and parameters, among which
   `room` is what the compiler knows of a buffer's size. */
#pragma once
#include <stddef.h>

_Noreturn void __chk_fail(void);

static inline void require_room(size_t needed, size_t room) {
    if (needed > room)
        __chk_fail();
}
