/* Waiting for descriptors. */
#pragma once
#include <bits/sigset.h>
#include <bits/timespec.h>

#define POLLIN 0x1
#define POLLPRI 0x2
#define POLLOUT 0x4
#define POLLERR 0x8
#define POLLHUP 0x10
#define POLLNVAL 0x20
#define POLLRDNORM 0x40
#define POLLRDBAND 0x80
#ifdef __APPLE__
#define POLLWRNORM POLLOUT
#define POLLWRBAND 0x100

typedef unsigned nfds_t;
#else
#define POLLWRNORM 0x100
#define POLLWRBAND 0x200
#define POLLRDHUP 0x2000

typedef unsigned long nfds_t;
#endif

struct pollfd {
    int fd;
    short events, revents;
};

int poll(struct pollfd *, nfds_t, int);
#ifndef __APPLE__
int ppoll(struct pollfd *, nfds_t, const struct timespec *, const sigset_t *);
#endif

#if defined __OPTIMIZE__ && defined _FORTIFY_SOURCE && _FORTIFY_SOURCE > 0
#include <bits/fortify/poll.h>
#endif
