/* The checks of _FORTIFY_SOURCE. Part of <stdlib.h>. */
#pragma once
#include <bits/fortify/common.h>

__FORTIFY(char *, realpath, (const char *__path, char *__to), (__path, __to), __ROOM(__to), __UNKNOWN_SIZE)
__FORTIFY(int, wctomb, (char *__to, wchar_t __wide), (__to, __wide), __ROOM(__to), __UNKNOWN_SIZE)
__FORTIFY(size_t, mbstowcs, (wchar_t *__to, const char *__from, size_t __size),
          (__to, __from, __size), __IN_WIDE(__ROOM(__to)), __size)
__FORTIFY(size_t, wcstombs, (char *__to, const wchar_t *__from, size_t __size),
          (__to, __from, __size), __ROOM(__to), __size)
#ifdef __linux__
__FORTIFY(int, ptsname_r, (int __fd, char *__to, size_t __size), (__fd, __to, __size), __ROOM(__to), __size)
#endif
