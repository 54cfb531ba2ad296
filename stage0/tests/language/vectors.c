/* Vector types: every operator on every kind of lane, the builtins, initializers, and calls. */
#include <stdarg.h>

#include "show.h"

#define VECTOR(lane) lane __attribute__((vector_size(16)))
typedef VECTOR(signed char) i8;
typedef VECTOR(unsigned char) u8;
typedef VECTOR(short) i16;
typedef VECTOR(unsigned short) u16;
typedef int i32 __attribute__((__vector_size__(4 * sizeof(int))));
typedef VECTOR(unsigned) u32;
typedef VECTOR(long long) i64;
typedef VECTOR(unsigned long long) u64;
typedef VECTOR(float) f32;
typedef VECTOR(double) f64;
typedef unsigned unaligned __attribute__((vector_size(16), aligned(1)));

static void show(const char *text, u8 bytes) { show_bytes(text, &bytes, sizeof bytes); }
#define LANES(...) show(#__VA_ARGS__, (u8)(__VA_ARGS__))

static volatile u64 first = {0x8001ff7f12345678, 0x7edcba98f6543210}, second = {0x7f03fe8012340907, 0xfedcba9815243342};
static volatile int three = 3;

#define COMPARISONS LANES(a == b), LANES(a != b), LANES(a < b), LANES(a <= b), LANES(a > b), LANES(a >= b), LANES(a > 2)

/* Signed lanes are shrunk first, so that nothing overflows. */
#define INTEGERS(type, lane, shrink) \
    static void on_##type(void) { \
        type a = (type)first, b = (type)second, c = a >> (shrink), d = b >> (shrink); \
        puts(#type); \
        COMPARISONS; \
        LANES(c + d), LANES(c - d), LANES(c * d), LANES(-c), LANES(+a), LANES(~a), LANES(a / b), LANES(a % b); \
        LANES(a & b), LANES(a | b), LANES(a ^ b), LANES(a & ~b), LANES(c + 5), LANES(7 - c), LANES(c * (lane)three); \
        LANES(a >> 1), LANES(a >> (lane)three), LANES(a >> (b & 7)), LANES((a & 7) << 1), LANES((a & 7) << (lane)three); \
        LANES(1 << (b & 3)), LANES(a / 3), LANES(three ? a : b), LANES((a & (a < b)) | (b & ~(a < b))); \
        LANES(c += d), LANES(c >>= 2), LANES(c++), LANES(--c), LANES(c ^= 9); \
        LANES(__builtin_shuffle(a, b)), LANES(__builtin_shuffle(a, d, b)); \
        SHOW(a[1]), SHOW((a ^ b)[0]), SHOW(sizeof a[0]), SHOW((a | b)[three - 2]); \
        d[1] = 77, d[0] += 3, d[1]--, c[three - 2] = 5; \
        LANES(c), LANES(d); \
    }
INTEGERS(i8, signed char, 5)
INTEGERS(u8, unsigned char, 0)
INTEGERS(i16, short, 9)
INTEGERS(u16, unsigned short, 0)
INTEGERS(i32, int, 17)
INTEGERS(u32, unsigned, 0)
INTEGERS(i64, long long, 33)
INTEGERS(u64, unsigned long long, 0)

#define FLOATS(type, integers, naturals) \
    static void on_##type(void) { \
        type a = __builtin_convertvector((integers)first, type), b = __builtin_convertvector((naturals)second, type); \
        LANES(a), LANES(b), LANES(a + b), LANES(a - 1), LANES(a * b), LANES(0.5f / b), LANES(-a), LANES(a /= 4); \
        LANES(__builtin_convertvector(a, integers)), LANES(__builtin_convertvector(b, naturals)); \
        LANES(__builtin_shuffle(a, b, (integers)second)); \
        SHOW_FLOAT(a[1]); \
        COMPARISONS; \
        b[0] = __builtin_nanf(""), b[1] = a[1]; \
        COMPARISONS; \
    }
FLOATS(f32, i32, u32)
FLOATS(f64, i64, u64)

static void shuffles(void) {
    i32 a = (i32)first, b = (i32)second;
    LANES(__builtin_shufflevector(a, b, 0, 4, 1, 5)), LANES(__builtin_shufflevector(a, a, 3, 2, 5, 0));
    LANES(__builtin_shufflevector((f64)a, (f64)b, 3, 0)), LANES(__builtin_shuffle(a, (i32){7, 2, 1, -4}));
    LANES(__builtin_shufflevector((u16)a, (u16)b, 15, 0, 3, 3, 9, 8, 1, 12));
    SHOW(__builtin_shufflevector(a, b, -1, 6, -1, -1)[1]);
    LANES((i32)((__int128)a + 1)), LANES(a < (u32)b);
}

struct one { f32 v; };
struct pair { i32 v[2]; };
struct mixed { char tag; u16 v; };
union halves { f64 v; double low; };
union words { i32 v; long long low; };

static const i32 table[] = {{1, 2}, 3, 4, 5, 6, (i32){7, 8, 9, 10}, {-1, 4 * 3 + 1}};
static struct mixed kept = {'k', {1, 2, 3}};
static VECTOR(short) zeros;

static void objects(void) {
    SHOW(sizeof(i8)), SHOW(_Alignof(f64)), SHOW(sizeof(struct mixed)), SHOW(_Alignof(unaligned));
    SHOW(_Generic((i32){0} < 1, u32: 0, default: 1)), SHOW(__builtin_types_compatible_p(i32, VECTOR(int)));
    LANES(-((i32){1, 2, 3, 4} * 3 + 1)), LANES((f32){1.5f} < 1);
    SHOW_BYTES(table), LANES(kept.v), LANES(zeros), SHOW(table[2][1]);
    struct pair pair = {three, 2, 3, 4, {5, three}};
    f32 some = {three, 0.25}, none = {};
    volatile i16 shared = {1, three};
    shared[2] = 9, pair.v[1][3] = 8, pair.v[0] += pair.v[1], kept.v[three] = 4;
    SHOW_BYTES(pair), LANES(some), LANES(none), LANES(shared), LANES(kept.v);
    float *lane = &some[2];
    *lane = 6;
    LANES(some);
    unsigned char bytes[40] = "a row of bytes at no special alignment";
    *(unaligned *)(bytes + 21) ^= *(unaligned *)(bytes + three);
    SHOW_BYTES(bytes);
}

static __attribute__((noinline)) i32 spilled(int n, i32 a, i32 b, i32 c, i32 d, i32 e, i32 f, i32 g, float x, i32 h, i32 i) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + n + (int)x;
}

static __attribute__((noinline)) struct pair variable(int rounds, ...) {
    va_list list;
    va_start(list, rounds);
    struct pair last = {};
    while (rounds--) {
        LANES(va_arg(list, i32)), SHOW_FLOAT(va_arg(list, double)), LANES(va_arg(list, struct one).v);
        LANES(va_arg(list, union halves).v), LANES(va_arg(list, union words).v), LANES(va_arg(list, struct mixed).v);
        last = va_arg(list, struct pair);
    }
    va_end(list);
    return last;
}

static void calls(void) {
    i32 a = (i32)first >> 8;
    LANES(spilled(1, a, a + 1, a + 2, a + 3, a + 4, a + 5, a + 6, 2, a + 7, a + 8));
#define ROUND(n) a + n, 0.5 + n, (struct one){{n, 1}}, (union halves){{2, n}}, (union words){a - n}, kept, (struct pair){{a, a * n}}
    LANES(variable(3, ROUND(1), ROUND(2), ROUND(3)).v[1]);
}

int main(void) {
    on_i8(), on_u8(), on_i16(), on_u16(), on_i32(), on_u32(), on_i64(), on_u64(), on_f32(), on_f64();
    shuffles(), objects(), calls();
}
