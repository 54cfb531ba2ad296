/* Copying from a file to a descriptor inside the kernel. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif
#include <sys/types.h>

ssize_t sendfile(int, int, off_t *, size_t);
