/* The kernel's named settings on macOS. */
#pragma once
#ifndef __APPLE__
#error only macOS has this header
#endif
#include <sys/types.h>

int sysctlbyname(const char *, void *, size_t *, void *, size_t);
