/* Binary floating-point numbers as plain integers, so that one piece of code converts every format. */
#pragma once
#include "libc/number/natural.h"

struct float_format {
    unsigned char precision; /* bits of the significand, the leading one included */
    unsigned char exponent_bits;
    bool explicit_one; /* the x87 format stores the leading bit */
};

#define FLOAT_FORMAT ((struct float_format){FLT_MANT_DIG, 8, false})
#define DOUBLE_FORMAT ((struct float_format){DBL_MANT_DIG, 11, false})
#define LONG_DOUBLE_FORMAT \
    ((struct float_format){LDBL_MANT_DIG, LDBL_MAX_EXP == DBL_MAX_EXP ? 11 : 15, LDBL_MANT_DIG == 64})

/* All targets are little-endian. */
union float_bits {
    float as_float;
    double as_double;
    long double as_long_double;
    uint32_t words[4];
};

enum float_kind { FLOAT_FINITE, FLOAT_INFINITE, FLOAT_NAN };

/* If it is finite, its magnitude is significand * 2^exponent. */
struct binary {
    enum float_kind kind;
    bool negative;
    int exponent;
    struct natural significand;
};

/* How the part that rounding drops compares with half a unit in the last place that it keeps. */
enum dropped { DROPPED_NOTHING, DROPPED_BELOW_HALF, DROPPED_HALF, DROPPED_ABOVE_HALF };

/* Whether the current rounding mode raises the magnitude, given if the last digit kept is odd. */
bool __rounds_away(bool negative, bool odd, enum dropped dropped);

/* Rounds away the lowest `bits` bits of the significand. Returns whether that changed the value. */
bool __binary_round(struct binary *number, int bits);

void __binary_unpack(struct binary *number, const union float_bits *bits, struct float_format format);
/* Rounds to the format, which consumes the number. Sets errno to ERANGE on overflow and underflow. */
void __binary_pack(union float_bits *bits, struct binary *number, struct float_format format);
