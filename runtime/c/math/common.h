/* The start of each format's file.
 *
 * Every function is written once, in generic/, for a type `real`. float.c, double.c, x86_64/extended.c and
 * quad.c each define `real`, its PRECISION and MAX_EXPONENT, an unsigned `real_digits` of one or two
 * 64-bit words that holds that precision, and NAME for the suffix of its functions, and then include those
 * files. A function computes several bits more than its type holds, as a pair of numbers (generic/pair.h), so
 * that its last addition makes nearly all of the error.
 */
#pragma once
#define _GNU_SOURCE 1
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "support/rounding.h"
#include "support/wide.h"

#define INLINE static inline __attribute__((always_inline))
/* For the handling of special arguments, which is kept out of the common path. */
#define RARE static __attribute__((noinline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

#define DIGIT_BITS (8 * (int)sizeof(real_digits))
#define ALL_DIGITS (~(real_digits)0)
#define TOP_BIT ((real_digits)1 << (DIGIT_BITS - 1))
/* The exponent of the smallest normal number. */
#define MIN_EXPONENT (1 - MAX_EXPONENT)
