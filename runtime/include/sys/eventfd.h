/* Counters that are read, written and waited for as files. */
#pragma once
#if defined __APPLE__ || defined __wasm__
#error only Linux has this header
#endif
#include <stdint.h>

typedef uint64_t eventfd_t;

#define EFD_SEMAPHORE 1
#define EFD_NONBLOCK 04000
#define EFD_CLOEXEC 02000000

int eventfd(unsigned, int);
int eventfd_read(int, eventfd_t *);
int eventfd_write(int, eventfd_t);
