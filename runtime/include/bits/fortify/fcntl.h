/* The checks of _FORTIFY_SOURCE. Part of <fcntl.h>. */
#pragma once
#include <bits/fortify/common.h>

/* A call without a mode goes to a function that refuses the flags that need one. */
__UNCHECKED(open);
int __open_2(const char *, int);
__WRAPPER int open(const char *__path, int __flags, ...) {
    if (__builtin_va_arg_pack_len() == 0 && __TAKES_MODE(__flags))
        return __open_2(__path, __flags);
    return __unchecked_open(__path, __flags, __builtin_va_arg_pack());
}

__UNCHECKED(openat);
int __openat_2(int, const char *, int);
__WRAPPER int openat(int __dir, const char *__path, int __flags, ...) {
    if (__builtin_va_arg_pack_len() == 0 && __TAKES_MODE(__flags))
        return __openat_2(__dir, __path, __flags);
    return __unchecked_openat(__dir, __path, __flags, __builtin_va_arg_pack());
}
