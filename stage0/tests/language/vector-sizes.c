/* Vectors that are narrower and wider than a register: operators, lanes, builtins, layout and calls. */
#include <stdarg.h>
#include <string.h>

#include "show.h"

#define VECTOR(lane, bytes) lane __attribute__((vector_size(bytes)))
#define LANES(...) ({ __auto_type shown = (__VA_ARGS__); show_bytes(#__VA_ARGS__, &shown, sizeof shown); })

#define UNKNOWN(object) (*(volatile __typeof__(object) *)&(object))

static volatile int three = 3;

/* No byte is zero, so any lane can divide. */
static void fill(void *object, size_t size, unsigned seed) {
    for (size_t i = 0; i < size; i++)
        ((volatile unsigned char *)object)[i] = (seed = seed * 1103515245 + 12345) >> 16 | 2;
}

#define COMMON(lane) \
    enum { LAST = sizeof a / sizeof a[0] - 1 }; \
    LANES(a == b), LANES(a != a), LANES(a < b), LANES(a <= b), LANES(a > 2), LANES(a >= b); \
    LANES(c + d), LANES(c - d), LANES(c * d), LANES(-c), LANES(a / b), LANES(7 - c), LANES(three ? a : b); \
    LANES(c += d), LANES(c++), LANES(--c), LANES(c * (lane)three); \
    SHOW(c[LAST]), SHOW((c + d)[0]), SHOW((c - d)[three & LAST]); \
    d[LAST] = 77, d[0] += 3, c[three & LAST] = 5; \
    LANES(c), LANES(d), LANES((__typeof__(c)){three}), LANES((c = d, c[0] = 1, c));

/* Signed lanes are shrunk first, so that nothing overflows. */
#define INTEGERS(name, lane, bytes) \
    static void name(void) { \
        VECTOR(lane, bytes) a, b, c, d; \
        fill(&a, bytes, 1), fill(&b, bytes, 2); \
        c = a >> (4 * sizeof(lane) + 1), d = b >> (4 * sizeof(lane) + 1); \
        puts(#name); \
        LANES(~a), LANES(a % b), LANES(a & ~b), LANES(a | b), LANES(a ^ b), LANES(a >> (lane)three); \
        LANES(a >> (b & 7)), LANES((a & 7) << (b & 3)), LANES((a & 7) << 2); \
        LANES(__builtin_shuffle(a, b)), LANES(__builtin_shuffle(a, d, b)); \
        LANES(__builtin_shuffle(a, b, (__typeof__(a)){1})); \
        COMMON(lane) \
    }
#define FLOATS(name, lane, bytes) \
    static void name(void) { \
        VECTOR(lane, bytes) a, b, c, d; \
        for (size_t i = 0; i < bytes / sizeof(lane); i++) \
            a[i] = c[i] = (lane)i * three - 2.5, b[i] = d[i] = 4.25 - i; \
        puts(#name); \
        COMMON(lane) \
    }
#define ALL_KINDS(each_integer, each_float) \
    each_integer(i8x1, signed char, 1) each_integer(u8x2, unsigned char, 2) each_integer(i16x2, short, 4) \
    each_integer(i8x8, signed char, 8) each_integer(u16x4, unsigned short, 8) each_integer(i32x2, int, 8) \
    each_integer(u64x1, unsigned long long, 8) each_integer(i8x32, signed char, 32) \
    each_integer(u8x32, unsigned char, 32) each_integer(i16x16, short, 32) each_integer(i32x8, int, 32) \
    each_integer(u32x8, unsigned, 32) each_integer(i64x4, long long, 32) \
    each_integer(u64x4, unsigned long long, 32) each_integer(u16x32, unsigned short, 64) \
    each_integer(i64x16, long long, 128) each_integer(i128x1, __int128, 16) \
    each_integer(u128x2, unsigned __int128, 32) each_float(f32x2, float, 8) each_float(f64x1, double, 8) \
    each_float(f32x8, float, 32) each_float(f64x4, double, 32) each_float(f32x16, float, 64)
ALL_KINDS(INTEGERS, FLOATS)

typedef VECTOR(signed char, 8) bytes8;
typedef VECTOR(short, 4) shorts2;
typedef VECTOR(int, 8) ints2;
typedef VECTOR(int, 16) ints4;
typedef VECTOR(int, 32) ints8;
typedef VECTOR(unsigned, 32) words8;
typedef VECTOR(float, 32) floats8;
typedef VECTOR(double, 64) doubles8;

static const ints8 counting = {0, 1, 2, 3, -4, 5, 6, 7};
static words8 copied = (words8){9, 8, 7};
static ints2 folded = {-3, -6};

static void move_lanes(void) {
    ints8 a = UNKNOWN(counting), b = a * 11;
    LANES(copied), LANES(folded);
    LANES(__builtin_shufflevector(a, b, 1, 0, 11, 10, 5, 4, 15, 14));
    LANES(__builtin_shufflevector(a, b, 4, 5, 6, 7, 8, 9, 10, 11));
    LANES(__builtin_shufflevector(a, b, 7, 15, 0, 8, 3, 3, 12, 1));
    LANES(__builtin_shufflevector(a, b, 4, 5, 6, 7)), LANES(__builtin_shufflevector(a, b, 15, 2));
    LANES(__builtin_shufflevector(folded, UNKNOWN(folded) + 1, 3, 0, 2, 1));
    LANES(__builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15));
    bytes8 narrow = __builtin_convertvector(b * 3, bytes8);
    LANES(narrow), LANES(__builtin_convertvector(narrow, ints8));
    LANES(__builtin_convertvector((VECTOR(unsigned char, 8))narrow, VECTOR(long long, 64)));
    LANES(__builtin_convertvector(a, floats8)), LANES(__builtin_convertvector((words8)a, floats8));
    LANES(__builtin_convertvector(__builtin_convertvector(b, floats8) / 2, ints8));
    LANES(__builtin_convertvector(a, doubles8));
    SHOW((long long)narrow), LANES((ints2)HIDE(0x123456789ll)), SHOW((int)(shorts2)HIDE(-5));
}

/* The optimizer keeps these in registers, whichever way they are reached. */
static void reach_parts(void) {
    union { ints8 whole; int lanes[8]; float floats[8]; long long wide[4]; short narrow[16]; } u = {UNKNOWN(counting)};
    u.lanes[5] = three, u.floats[0] = 1.5f, u.narrow[3]++;
    LANES(u.whole + 1), SHOW(u.wide[2]);
    struct { char c; ints4 pair[2]; } s = {1, {{1, 2, 3, three}}}, t;
    t = s, t.pair[1] = t.pair[0] * 2;
    int plain[5];
    memcpy(plain, (char *)t.pair + 4, sizeof plain);
    SHOW(plain[2] + plain[4]), LANES(t.pair[1]), SHOW(t.c);
}

static __attribute__((noinline)) ints8 sum(ints2 small, ints8 first, int count, ...) {
    va_list list;
    va_start(list, count);
    while (count--)
        first += va_arg(list, ints8), first *= va_arg(list, shorts2)[1] + small[1];
    va_end(list);
    return first;
}

static __attribute__((noinline)) ints8 nine(ints8 a, ints8 b, ints8 c, ints8 d, ints8 e, ints8 f, ints8 g, ints8 h, ints8 i) {
    return a + b + c + d + e + f + g + h * 2 + i * 100;
}

int main(void) {
#define RUN(name, lane, bytes) name();
    ALL_KINDS(RUN, RUN)
    move_lanes(), reach_parts();
    ints8 a = UNKNOWN(counting);
    LANES(sum(folded, a, 1, a + 1, (shorts2){2, 2}));
    LANES(nine(a, a, a, a, a, a, a + 1, a + 2, a + 3));
    _Atomic shorts2 shared = {1, 2};
    shared += (shorts2){3, 4};
    LANES((shorts2)shared);
    SHOW(sizeof(struct { char c; ints2 v; })), SHOW(sizeof(struct { char c; shorts2 v; }));
}
