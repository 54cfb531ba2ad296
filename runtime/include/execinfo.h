/* The calls that led to the running function, found by following frame pointers. */
#pragma once
#ifndef __linux__
#error "<execinfo.h> is only for Linux"
#endif

int backtrace(void **, int);
char **backtrace_symbols(void *const *, int);
void backtrace_symbols_fd(void *const *, int, int);
