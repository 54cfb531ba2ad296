/* Both sides of calls of every kind. CALLEE picks the side, so that two compilers can build one each. */
#include <stdarg.h>

struct empty {};
struct real { float x; };
struct byte { signed char x[1]; struct empty nothing; };
struct bits { int x : 3; };
struct padded { char x; } __attribute__((aligned(8)));
struct quad { long double x; };
struct pair { short a; long long b; };
union single { double x; };
union either { int x; float y; };

#define TYPES(X) \
    X(signed char, -3, it) X(unsigned short, 65535, it) X(long long, -1LL << 40, it) X(float, 1.5f, it) \
    X(long double, 0x1.000000000000000000000001p90L, it - 0x1p90L + 1) \
    X(__int128, (__int128)5 << 70, it >> 68) \
    X(struct real, {2.5f}, it.x) X(struct byte, {{-7}}, it.x[0]) X(struct bits, {-2}, it.x) \
    X(struct padded, {9}, it.x) X(struct quad, {-0.25L}, it.x) X(struct pair, {.b = 6}, it.a + it.b) \
    X(union single, {8}, it.x) X(union either, {11}, it.x) X(struct empty, {}, 1)

#define JOIN(a, b) a##b
#define NAME(number) JOIN(pass_, number)

#ifdef CALLEE
#define DEFINE(type, value, measure) \
    type NAME(__COUNTER__)(char before, type it, double *seen) { \
        *seen = before + (measure); \
        return it; \
    }
TYPES(DEFINE)

double variable(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = va_arg(list, int);
    sum = sum * 3 + va_arg(list, double);
    sum = sum * 3 + va_arg(list, struct byte).x[0];
    sum = sum * 3 + va_arg(list, long double);
    sum = sum * 3 + va_arg(list, struct pair).b;
    sum = sum * 3 + va_arg(list, long long);
    sum = sum * 3 + va_arg(list, struct real).x;
    return sum * 3 + va_arg(list, union either).x + count;
}
#else
int printf(const char *, ...);
double variable(int count, ...);

#define CALL_NAMED(name, type, value, measure) \
    { \
        type name(char, type, double *); \
        double seen; \
        type given = value, it = name(1, given, &seen); \
        printf("%s: %a %a\n", #type, seen, (double)(measure)); \
    }
#define CALL(type, value, measure) CALL_NAMED(NAME(__COUNTER__), type, value, measure)

int main(int argc, char **argv) {
    TYPES(CALL)
    printf("%a\n", variable(8, 1, 2.0, (struct byte){{-3}}, 4.0L, (struct pair){5, 6}, 7LL, (struct real){8},
                            (union either){9}));
}
#endif
