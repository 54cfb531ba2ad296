/* Conversions and comparisons of _Float16, under the names that compilers call. */
#include "support/soft_float.h"

union half {
    _Float16 value;
    uint16_t bits;
};

#define CONVERSIONS(real, integer, format, extend, truncate)                                                 \
    real extend(_Float16 a) {                                                                                \
        integer bits = (integer)pack(unpack((union half){a}.bits, HALF), format);                            \
        return (union { integer bits; real value; }){bits}.value;                                            \
    }                                                                                                        \
    _Float16 truncate(real a) {                                                                              \
        integer bits = (union { real value; integer bits; }){a}.bits;                                        \
        return (union half){.bits = (uint16_t)pack(unpack(bits, format), HALF)}.value;                       \
    }

CONVERSIONS(float, uint32_t, SINGLE, __extendhfsf2, __truncsfhf2)
CONVERSIONS(double, uint64_t, DOUBLE, __extendhfdf2, __truncdfhf2)

/* Zero if they are equal. */
int __eqhf2(_Float16 a, _Float16 b) {
    return a != b;
}

int __nehf2(_Float16, _Float16) __attribute__((alias("__eqhf2")));
