/* The checks of _FORTIFY_SOURCE. Part of <stdio.h>. */
#pragma once
#include <bits/fortify/common.h>

__UNCHECKED(fgets);
char *__fgets_chk(char *, size_t, int, FILE *);
__WRAPPER char *fgets(char *__to, int __size, FILE *__stream) {
    size_t __room = __ROOM(__to);
    if ((size_t)__size <= __room)
        return __unchecked_fgets(__to, __size, __stream);
    return __fgets_chk(__to, __room, __size, __stream);
}

__UNCHECKED(fread);
size_t __fread_chk(void *, size_t, size_t, size_t, FILE *);
__WRAPPER size_t fread(void *__to, size_t __size, size_t __count, FILE *__stream) {
    if (__OBJECT_ROOM(__to) == __UNKNOWN_SIZE)
        return __unchecked_fread(__to, __size, __count, __stream);
    return __fread_chk(__to, __OBJECT_ROOM(__to), __size, __count, __stream);
}

__UNCHECKED(fread_unlocked);
size_t __fread_unlocked_chk(void *, size_t, size_t, size_t, FILE *);
__WRAPPER size_t fread_unlocked(void *__to, size_t __size, size_t __count, FILE *__stream) {
    if (__OBJECT_ROOM(__to) == __UNKNOWN_SIZE)
        return __unchecked_fread_unlocked(__to, __size, __count, __stream);
    return __fread_unlocked_chk(__to, __OBJECT_ROOM(__to), __size, __count, __stream);
}

int __sprintf_chk(char *, int, size_t, const char *, ...);
__WRAPPER int sprintf(char *__to, const char *__format, ...) {
    return __sprintf_chk(__to, __CHECKS_FORMAT, __ROOM(__to), __format, __builtin_va_arg_pack());
}

int __vsprintf_chk(char *, int, size_t, const char *, __builtin_va_list);
__WRAPPER int vsprintf(char *__to, const char *__format, __builtin_va_list __list) {
    return __vsprintf_chk(__to, __CHECKS_FORMAT, __ROOM(__to), __format, __list);
}

int __snprintf_chk(char *, size_t, int, size_t, const char *, ...);
__WRAPPER int snprintf(char *__to, size_t __size, const char *__format, ...) {
    return __snprintf_chk(__to, __size, __CHECKS_FORMAT, __ROOM(__to), __format, __builtin_va_arg_pack());
}

int __vsnprintf_chk(char *, size_t, int, size_t, const char *, __builtin_va_list);
__WRAPPER int vsnprintf(char *__to, size_t __size, const char *__format, __builtin_va_list __list) {
    return __vsnprintf_chk(__to, __size, __CHECKS_FORMAT, __ROOM(__to), __format, __list);
}

#if __CHECKS_FORMAT
int __printf_chk(int, const char *, ...);
__WRAPPER int printf(const char *__format, ...) {
    return __printf_chk(__CHECKS_FORMAT, __format, __builtin_va_arg_pack());
}

int __vprintf_chk(int, const char *, __builtin_va_list);
__WRAPPER int vprintf(const char *__format, __builtin_va_list __list) {
    return __vprintf_chk(__CHECKS_FORMAT, __format, __list);
}

int __fprintf_chk(FILE *, int, const char *, ...);
__WRAPPER int fprintf(FILE *__stream, const char *__format, ...) {
    return __fprintf_chk(__stream, __CHECKS_FORMAT, __format, __builtin_va_arg_pack());
}

int __vfprintf_chk(FILE *, int, const char *, __builtin_va_list);
__WRAPPER int vfprintf(FILE *__stream, const char *__format, __builtin_va_list __list) {
    return __vfprintf_chk(__stream, __CHECKS_FORMAT, __format, __list);
}

int __dprintf_chk(int, int, const char *, ...);
__WRAPPER int dprintf(int __fd, const char *__format, ...) {
    return __dprintf_chk(__fd, __CHECKS_FORMAT, __format, __builtin_va_arg_pack());
}

int __vdprintf_chk(int, int, const char *, __builtin_va_list);
__WRAPPER int vdprintf(int __fd, const char *__format, __builtin_va_list __list) {
    return __vdprintf_chk(__fd, __CHECKS_FORMAT, __format, __list);
}

int __asprintf_chk(char **, int, const char *, ...);
__WRAPPER int asprintf(char **__result, const char *__format, ...) {
    return __asprintf_chk(__result, __CHECKS_FORMAT, __format, __builtin_va_arg_pack());
}

int __vasprintf_chk(char **, int, const char *, __builtin_va_list);
__WRAPPER int vasprintf(char **__result, const char *__format, __builtin_va_list __list) {
    return __vasprintf_chk(__result, __CHECKS_FORMAT, __format, __list);
}
#endif
