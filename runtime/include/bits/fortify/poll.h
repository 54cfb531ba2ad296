/* The checks of _FORTIFY_SOURCE. Part of <poll.h>. */
#pragma once
#include <bits/fortify/common.h>

__FORTIFY(int, poll, (struct pollfd *__to, nfds_t __count, int __milliseconds),
          (__to, __count, __milliseconds), __ROOM(__to), __UNKNOWN_SIZE)
#ifndef __APPLE__
__FORTIFY(int, ppoll,
          (struct pollfd *__to, nfds_t __count, const struct timespec *__timeout, const sigset_t *__mask),
          (__to, __count, __timeout, __mask), __ROOM(__to), __UNKNOWN_SIZE)
#endif
