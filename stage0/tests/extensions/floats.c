/* _Float16, _Float128 and the other _FloatN: constants, arithmetic, conversions, builtins and calls. */
#include <stdarg.h>
#include <string.h>

#include "../language/show.h"

#define BITS(...) ({ __auto_type shown = (__VA_ARGS__); show_bytes(#__VA_ARGS__, &shown, sizeof shown); })
#define NAME(...) SHOW(_Generic((__VA_ARGS__), _Float16: 16, _Float32: 32, _Float64: 64, _Float128: 128, _Float32x: 33, \
                                _Float64x: 65, float: 1, double: 2, long double: 3))

#define ARITHMETIC(name, type) \
    struct name { type lanes[3]; }; \
    static __attribute__((noinline)) struct name name##_passed(type first, struct name three, ...) { \
        va_list list; \
        va_start(list, three); \
        three.lanes[0] += first, three.lanes[1] *= va_arg(list, type), three.lanes[2] -= va_arg(list, struct name).lanes[2]; \
        va_end(list); \
        return three; \
    } \
    static void name(void) { \
        static const type tenth = 0.1L, table[] = {1, -2.5, (type)1 / 3, 65504, 0x1p-24}; \
        type a = HIDE(tenth), b = HIDE((type)7), c = {0}; \
        puts(#name); \
        SHOW_BYTES(table); \
        BITS(a + b), BITS(a - b), BITS(a * b), BITS(a / b), BITS(-a), BITS(a * b - a), BITS((type)(a * b) - a), BITS(a + 1); \
        SHOW(a < b), SHOW(a >= b), SHOW(a == a), SHOW(!a), SHOW(!-c), SHOW(c ? 1 : 2), SHOW((_Bool)a); \
        BITS(c += a), BITS(c *= 3.3), BITS(c++), BITS(--c), BITS(b ? a : 2); \
        BITS((float)a), BITS((double)a), SHOW_FLOAT(a), SHOW((int)(b * -9)), SHOW((unsigned long long)b), SHOW((__int128)b); \
        BITS((type)HIDE(2049)), BITS((type)HIDE(-1ull)), BITS((type)HIDE(0.3f)), BITS((type)HIDE(1.00048828125001)); \
        BITS((type)HIDE(1e-7L / 3)), BITS((_Float128)a), BITS((_Float16)a), BITS((type)HIDE((__int128)12345)); \
        SHOW(__builtin_isnan(a)), SHOW(!!__builtin_isinf(b / (a - a))), SHOW(!!__builtin_signbit(-a)); \
        SHOW(__builtin_isnormal(table[4])), SHOW(__builtin_isless(a, b)), SHOW(__builtin_fpclassify(0, 1, 2, 3, 4, a)); \
        BITS(name##_passed(a, (struct name){{1, 2, 3}}, b, (struct name){{4, 5, 6}})); \
    }
ARITHMETIC(halves, _Float16)
ARITHMETIC(singles, _Float32)
ARITHMETIC(doubles, _Float64)
ARITHMETIC(quads, _Float128)

int main(void) {
    halves(), singles(), doubles(), quads();
    NAME(1.0f16 + 1), NAME(1.0f16 + 1.0f), NAME(1.0f32 + 1.0f), NAME(1.0f32x + 1.0), NAME(1.0f64 + 1.0), NAME(1.0F64x);
    NAME(1.0f64x + 1.0L), NAME(1.0f128 + 1.0f64x), NAME(-1.0f16);
    BITS(0.1f16), BITS(0.1f128), BITS(0x1.8p1f32), BITS(__FLT16_MAX__), BITS(__FLT16_DENORM_MIN__), BITS(__FLT16_MIN__);
    BITS(__FLT128_MAX__), BITS(__FLT128_EPSILON__), BITS(__FLT128_DENORM_MIN__), SHOW_FLOAT(__FLT64X_MAX__);
    BITS(__builtin_inff16()), BITS(__builtin_nansf16("")), BITS(__builtin_huge_valf128()), BITS(__builtin_nanf128("0x1234567890abcdef123"));
    BITS(__builtin_fabsf128(HIDE(-2.0f128))), BITS(__builtin_copysignf128(HIDE(3.0f128), -1));
    SHOW_FLOAT(HIDE(__FLT128_MAX__)), SHOW_FLOAT(HIDE(0x1.8p-16400f128)), BITS((_Float128)HIDE(__LDBL_DENORM_MIN__));
    typedef float quad __attribute__((mode(TF)));
    typedef _Complex float pair __attribute__((mode(DC)));
    SHOW(sizeof(quad)), SHOW(sizeof(pair));
}
