/* Waiting for sets of descriptors. */
#pragma once
#include <bits/sigset.h>
#include <bits/timeval.h>

#define FD_SETSIZE 1024
#define __FD_BITS 64

#if defined __linux__ && !defined __STRICT_ANSI__
#define NFDBITS __FD_BITS
typedef long fd_mask;
#endif

typedef struct {
    __UINT64_TYPE__ fds_bits[FD_SETSIZE / __FD_BITS];
} fd_set;

#if defined __OPTIMIZE__ && defined _FORTIFY_SOURCE && _FORTIFY_SOURCE > 0
long __fdelt_chk(long);
#define __FD_WORD(fd, set) (set)->fds_bits[__fdelt_chk(fd)]
#else
#define __FD_WORD(fd, set) (set)->fds_bits[(fd) / __FD_BITS]
#endif

#define FD_ZERO(set) ((void)__builtin_memset((set), 0, sizeof(fd_set)))
#define FD_SET(fd, set) ((void)(__FD_WORD(fd, set) |= 1ULL << (fd) % __FD_BITS))
#define FD_CLR(fd, set) ((void)(__FD_WORD(fd, set) &= ~(1ULL << (fd) % __FD_BITS)))
#define FD_ISSET(fd, set) ((int)(__FD_WORD(fd, set) >> (fd) % __FD_BITS & 1))

int select(int, fd_set *__restrict, fd_set *__restrict, fd_set *__restrict, struct timeval *__restrict);
int pselect(int, fd_set *__restrict, fd_set *__restrict, fd_set *__restrict,
            const struct timespec *__restrict, const sigset_t *__restrict);
