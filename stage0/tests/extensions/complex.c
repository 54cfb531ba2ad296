/* Complex numbers: operators on every kind, constants, conversions, infinities, parts, calls and <tgmath.h>. */
#include <stdarg.h>
#include <tgmath.h>

#include "../language/show.h"

/* The sign of a NaN is nobody's promise. */
static void show(const char *text, long double complex z) {
    long double x = creal(z), y = cimag(z);
    printf("%s = %La, %La\n", text, x == x ? x : NAN, y == y ? y : NAN);
}
#define PARTS(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define SIZE(...) printf("%s has %d bytes\n", #__VA_ARGS__, (int)sizeof(__VA_ARGS__))

static volatile int three = 3;

#define OPERATORS(name, type) \
    static __attribute__((noinline)) _Complex type name##_passed(_Complex type a, int count, ...) { \
        va_list list; \
        va_start(list, count); \
        while (count--) \
            a += va_arg(list, _Complex type); \
        va_end(list); \
        return a; \
    } \
    static void name(void) { \
        _Complex type a = 2 * three + 8i, b = 1 + (three - 2) * 1i, c = {0}, pair[2] = {a, 4}; \
        volatile _Complex type kept = a; \
        type real = three; \
        puts(#name); \
        PARTS(a + b), PARTS(a - b), PARTS(a * b), PARTS(a / b), PARTS(-a), PARTS(~a), PARTS(+a), PARTS(kept); \
        PARTS(a + real), PARTS(real - b), PARTS(a * real), PARTS(real * b), PARTS(a / 2), PARTS(8 / b); \
        SHOW(a == b), SHOW(a != b), SHOW(pair[1] == 4), SHOW(!a), SHOW(!c), SHOW(c || 2i), SHOW(b && c), SHOW((_Bool)(a - 6)); \
        PARTS(c += a), PARTS(c *= b), PARTS(c /= b), PARTS(c++), PARTS(--c), PARTS(three ? a : 1.5), PARTS(c ?: b); \
        PARTS(real *= b), PARTS(pair[three - 3] -= b), PARTS(kept *= 2), SHOW((int)a), SHOW(__imag__ real); \
        __real__ c = 1, __imag__ c += 2, *&__imag__ pair[1] = 5; \
        PARTS(c), PARTS(pair[1]), SHOW(__imag__(a + b)), SHOW(_Alignof(_Complex type)), SIZE(a); \
        PARTS(name##_passed(a, 9, b, b, b, b, c, b, b, b, pair[1])); \
    }
OPERATORS(floats, float)
OPERATORS(doubles, double)
OPERATORS(long_doubles, long double)
OPERATORS(quads, _Float128)
OPERATORS(ints, int)
OPERATORS(long_longs, long long)

static const double complex unit = 0.6 + 0.8 * I;
static float complex table[] = {1, 2.5i, (1 + 2i) * (3 - 4.0i), (1.0 + 2i) / (3 + 4i), -CMPLX(0.0, INFINITY), {7}};
static struct { char c; _Complex signed char small; _Complex plain; long double complex wide; } mixed = {1, 2 + 3i, 4e0j, 1.0iL / 3};
static double part = __imag__(2 + 3.5i);

static void constants(void) {
    PARTS(unit), PARTS(mixed.small), PARTS(mixed.plain), PARTS(mixed.wide), PARTS(part), PARTS(mixed.small * mixed.small);
    for (int i = 0; i < COUNT(table); i++)
        PARTS(table[i]);
    SIZE(1i), SIZE(1.0fi), SIZE(1ULLi), SIZE(I * 2.0), SIZE(I + 1), SIZE(three ? I : 1.0L);
    SHOW(_Generic(I, float complex: 1, default: 0)), SHOW(__builtin_classify_type(unit));
}

static void infinities(void) {
    static const volatile double values[] = {0, -0.0, 2, -INFINITY, INFINITY, NAN};
    for (int i = 0; i < 6 * 6 * 6 * 6; i++) {
        double complex z = CMPLX(values[i % 6], values[i / 6 % 6]), w = CMPLX(values[i / 36 % 6], values[i / 216]);
        PARTS(z * w), PARTS(z / w), PARTS((float complex)z * (float complex)w), PARTS((long double complex)z / w);
    }
    double complex huge = CMPLX(0x1p1023, 0x1p1023 * (three - 2)), tiny = CMPLX(0x1p-1070 * (three - 2), 0x1p-1072);
    PARTS(huge / huge), PARTS(tiny / tiny), PARTS(1 / huge), PARTS(CMPLX(INFINITY, 1) * (double)three);
}

static void elsewhere(void) {
    struct { int bits : 5; } field = {3};
    SHOW(field.bits *= 9 + 2i);
    _Atomic float complex narrow = 1 + 2i;
    _Atomic double complex wide = 3i;
    narrow *= narrow, wide += narrow;
    PARTS(narrow), PARTS(wide), PARTS(cproj(CMPLXF(-INFINITY, three)));
    float complex z = -4 * (three - 2);
    SIZE(sqrt(z)), SIZE(sqrt(4)), SIZE(fabs(z)), SIZE(pow(2, z)), SIZE(pow(2.0f, 1.0f)), SIZE(carg(1)), SIZE(conj(1.0L));
    PARTS(sqrt(z)), PARTS(fabs(3 + z * I)), PARTS(conj(z + I)), PARTS(exp(0 * z)), PARTS(cproj(CMPLX(1, -INFINITY)));
}

int main(void) {
    floats(), doubles(), long_doubles(), quads(), ints(), long_longs();
    constants(), infinities(), elsewhere();
}
