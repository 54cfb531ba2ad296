/* Random bytes from the kernel. */
#pragma once
#include <sys/types.h>

#ifndef __APPLE__
#define GRND_NONBLOCK 1
#define GRND_RANDOM 2

ssize_t getrandom(void *, size_t, unsigned);
#endif
int getentropy(void *, size_t);
