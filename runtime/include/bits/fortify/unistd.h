/* The checks of _FORTIFY_SOURCE. Part of <unistd.h>. */
#pragma once
#include <bits/fortify/common.h>

__FORTIFY(ssize_t, read, (int __fd, void *__to, size_t __size),
          (__fd, __to, __size), __OBJECT_ROOM(__to), __size)
__FORTIFY(ssize_t, pread, (int __fd, void *__to, size_t __size, off_t __offset),
          (__fd, __to, __size, __offset), __OBJECT_ROOM(__to), __size)
__FORTIFY(ssize_t, readlink, (const char *__path, char *__to, size_t __size),
          (__path, __to, __size), __ROOM(__to), __size)
__FORTIFY(ssize_t, readlinkat, (int __dir, const char *__path, char *__to, size_t __size),
          (__dir, __path, __to, __size), __ROOM(__to), __size)
__FORTIFY(char *, getcwd, (char *__to, size_t __size), (__to, __size), __ROOM(__to), __size)
__FORTIFY(int, gethostname, (char *__to, size_t __size), (__to, __size), __ROOM(__to), __size)
__FORTIFY(int, getgroups, (int __count, gid_t *__to), (__count, __to), __ROOM(__to), __UNKNOWN_SIZE)
__FORTIFY(size_t, confstr, (int __name, char *__to, size_t __size),
          (__name, __to, __size), __ROOM(__to), __size)
#ifdef __linux__
__FORTIFY(int, ttyname_r, (int __fd, char *__to, size_t __size), (__fd, __to, __size), __ROOM(__to), __size)
__FORTIFY(int, getlogin_r, (char *__to, size_t __size), (__to, __size), __ROOM(__to), __size)
#endif
