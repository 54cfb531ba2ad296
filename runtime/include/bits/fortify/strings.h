/* The checks of _FORTIFY_SOURCE. Part of <strings.h>. */
#pragma once
#include <bits/fortify/common.h>

__WRAPPER void bcopy(const void *__from, void *__to, size_t __size) {
    __builtin___memmove_chk(__to, __from, __size, __OBJECT_ROOM(__to));
}

__WRAPPER void bzero(void *__to, size_t __size) {
    __builtin___memset_chk(__to, 0, __size, __OBJECT_ROOM(__to));
}
