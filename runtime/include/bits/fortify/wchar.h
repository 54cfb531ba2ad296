/* The checks of _FORTIFY_SOURCE. Part of <wchar.h>. */
#pragma once
#include <bits/fortify/common.h>

__FORTIFY(wchar_t *, wmemcpy, (wchar_t *__to, const wchar_t *__from, size_t __size),
          (__to, __from, __size), __IN_WIDE(__OBJECT_ROOM(__to)), __size)
__FORTIFY(wchar_t *, wmemmove, (wchar_t *__to, const wchar_t *__from, size_t __size),
          (__to, __from, __size), __IN_WIDE(__OBJECT_ROOM(__to)), __size)
__FORTIFY(wchar_t *, wmemset, (wchar_t *__to, wchar_t __wide, size_t __size),
          (__to, __wide, __size), __IN_WIDE(__OBJECT_ROOM(__to)), __size)
__FORTIFY(wchar_t *, wcscpy, (wchar_t *__to, const wchar_t *__from),
          (__to, __from), __IN_WIDE(__ROOM(__to)), __UNKNOWN_SIZE)
__FORTIFY(wchar_t *, wcscat, (wchar_t *__to, const wchar_t *__from),
          (__to, __from), __IN_WIDE(__ROOM(__to)), __UNKNOWN_SIZE)
__FORTIFY(wchar_t *, wcsncpy, (wchar_t *__to, const wchar_t *__from, size_t __size),
          (__to, __from, __size), __IN_WIDE(__ROOM(__to)), __size)
__FORTIFY(wchar_t *, wcsncat, (wchar_t *__to, const wchar_t *__from, size_t __size),
          (__to, __from, __size), __IN_WIDE(__ROOM(__to)), __UNKNOWN_SIZE)
__FORTIFY(size_t, wcrtomb, (char *__to, wchar_t __wide, mbstate_t *__state),
          (__to, __wide, __state), __ROOM(__to), __UNKNOWN_SIZE)
__FORTIFY(size_t, mbsrtowcs, (wchar_t *__to, const char **__from, size_t __size, mbstate_t *__state),
          (__to, __from, __size, __state), __IN_WIDE(__ROOM(__to)), __size)
__FORTIFY(size_t, wcsrtombs, (char *__to, const wchar_t **__from, size_t __size, mbstate_t *__state),
          (__to, __from, __size, __state), __ROOM(__to), __size)
__FORTIFY(size_t, mbsnrtowcs,
          (wchar_t *__to, const char **__from, size_t __count, size_t __size, mbstate_t *__state),
          (__to, __from, __count, __size, __state), __IN_WIDE(__ROOM(__to)), __size)
__FORTIFY(size_t, wcsnrtombs,
          (char *__to, const wchar_t **__from, size_t __count, size_t __size, mbstate_t *__state),
          (__to, __from, __count, __size, __state), __ROOM(__to), __size)
__FORTIFY(wchar_t *, wcpcpy, (wchar_t *__to, const wchar_t *__from),
          (__to, __from), __IN_WIDE(__ROOM(__to)), __UNKNOWN_SIZE)
__FORTIFY(wchar_t *, wcpncpy, (wchar_t *__to, const wchar_t *__from, size_t __size),
          (__to, __from, __size), __IN_WIDE(__ROOM(__to)), __size)
#ifdef _GNU_SOURCE
__FORTIFY(wchar_t *, wmempcpy, (wchar_t *__to, const wchar_t *__from, size_t __size),
          (__to, __from, __size), __IN_WIDE(__OBJECT_ROOM(__to)), __size)
#endif

__UNCHECKED(fgetws);
wchar_t *__fgetws_chk(wchar_t *, size_t, int, FILE *);
__WRAPPER wchar_t *fgetws(wchar_t *__to, int __size, FILE *__stream) {
    size_t __room = __IN_WIDE(__ROOM(__to));
    if ((size_t)__size <= __room)
        return __unchecked_fgetws(__to, __size, __stream);
    return __fgetws_chk(__to, __room, __size, __stream);
}

int __swprintf_chk(wchar_t *, size_t, int, size_t, const wchar_t *, ...);
__WRAPPER int swprintf(wchar_t *__to, size_t __size, const wchar_t *__format, ...) {
    return __swprintf_chk(__to, __size, __CHECKS_FORMAT, __IN_WIDE(__ROOM(__to)),
                          __format, __builtin_va_arg_pack());
}

int __vswprintf_chk(wchar_t *, size_t, int, size_t, const wchar_t *, __builtin_va_list);
__WRAPPER int vswprintf(wchar_t *__to, size_t __size, const wchar_t *__format, __builtin_va_list __list) {
    return __vswprintf_chk(__to, __size, __CHECKS_FORMAT, __IN_WIDE(__ROOM(__to)), __format, __list);
}

#if __CHECKS_FORMAT
int __wprintf_chk(int, const wchar_t *, ...);
__WRAPPER int wprintf(const wchar_t *__format, ...) {
    return __wprintf_chk(__CHECKS_FORMAT, __format, __builtin_va_arg_pack());
}

int __vwprintf_chk(int, const wchar_t *, __builtin_va_list);
__WRAPPER int vwprintf(const wchar_t *__format, __builtin_va_list __list) {
    return __vwprintf_chk(__CHECKS_FORMAT, __format, __list);
}

int __fwprintf_chk(FILE *, int, const wchar_t *, ...);
__WRAPPER int fwprintf(FILE *__stream, const wchar_t *__format, ...) {
    return __fwprintf_chk(__stream, __CHECKS_FORMAT, __format, __builtin_va_arg_pack());
}

int __vfwprintf_chk(FILE *, int, const wchar_t *, __builtin_va_list);
__WRAPPER int vfwprintf(FILE *__stream, const wchar_t *__format, __builtin_va_list __list) {
    return __vfwprintf_chk(__stream, __CHECKS_FORMAT, __format, __list);
}
#endif
