/* The limit on the size of files, in blocks of 512 bytes. */
#pragma once
#ifndef __linux__
#error "<ulimit.h> is only for Linux"
#endif

#define UL_GETFSIZE 1
#define UL_SETFSIZE 2

long ulimit(int, ...);
