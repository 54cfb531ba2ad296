/* The checks of _FORTIFY_SOURCE. Part of <string.h>. */
#pragma once
#include <bits/fortify/common.h>

__WRAPPER void *memcpy(void *__to, const void *__from, size_t __size) {
    return __builtin___memcpy_chk(__to, __from, __size, __OBJECT_ROOM(__to));
}

__WRAPPER void *memmove(void *__to, const void *__from, size_t __size) {
    return __builtin___memmove_chk(__to, __from, __size, __OBJECT_ROOM(__to));
}

__WRAPPER void *memset(void *__to, int __byte, size_t __size) {
    return __builtin___memset_chk(__to, __byte, __size, __OBJECT_ROOM(__to));
}

__WRAPPER char *strcpy(char *__to, const char *__from) {
    return __builtin___strcpy_chk(__to, __from, __ROOM(__to));
}

__WRAPPER char *stpcpy(char *__to, const char *__from) {
    return __builtin___stpcpy_chk(__to, __from, __ROOM(__to));
}

__WRAPPER char *strcat(char *__to, const char *__from) {
    return __builtin___strcat_chk(__to, __from, __ROOM(__to));
}

__WRAPPER char *strncpy(char *__to, const char *__from, size_t __size) {
    return __builtin___strncpy_chk(__to, __from, __size, __ROOM(__to));
}

__WRAPPER char *stpncpy(char *__to, const char *__from, size_t __size) {
    return __builtin___stpncpy_chk(__to, __from, __size, __ROOM(__to));
}

__WRAPPER char *strncat(char *__to, const char *__from, size_t __size) {
    return __builtin___strncat_chk(__to, __from, __size, __ROOM(__to));
}

void __explicit_bzero_chk(void *, size_t, size_t);
__WRAPPER void explicit_bzero(void *__to, size_t __size) {
    __explicit_bzero_chk(__to, __size, __OBJECT_ROOM(__to));
}

#ifdef _GNU_SOURCE
__WRAPPER void *mempcpy(void *__to, const void *__from, size_t __size) {
    return __builtin___mempcpy_chk(__to, __from, __size, __OBJECT_ROOM(__to));
}
#endif

#ifdef __APPLE__
__FORTIFY(size_t, strlcpy, (char *__to, const char *__from, size_t __size),
          (__to, __from, __size), __ROOM(__to), __size)
__FORTIFY(size_t, strlcat, (char *__to, const char *__from, size_t __size),
          (__to, __from, __size), __ROOM(__to), __size)
#endif
