/* glibc leaves the limits of the integer types to the compiler, and adds those of POSIX. */
#ifndef _GCC_LIMITS_H_
#define _GCC_LIMITS_H_
#include <bits/integer_limits.h>
#if __has_include_next(<limits.h>)
#include_next <limits.h>
#endif
#endif
