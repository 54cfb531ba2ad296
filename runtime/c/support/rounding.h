/* <fenv.h>, with names also for the flags and modes that the target lacks: none is ever raised or chosen. */
#pragma once
#include <fenv.h>

#if FE_ALL_EXCEPT == 0
enum { FE_INVALID = 0, FE_DIVBYZERO = 0, FE_OVERFLOW = 0, FE_UNDERFLOW = 0, FE_INEXACT = 0 };
enum { FE_UPWARD = FE_TONEAREST + 1, FE_DOWNWARD, FE_TOWARDZERO };
#endif
