/* 128-bit integers and every conversion between the arithmetic types, at the edges of their ranges. */
#include "show.h"

typedef unsigned __int128 u128;

static unsigned long long digest;
static void mix(u128 value) { digest = (digest ^ (unsigned long long)value) * 31 + (unsigned long long)(value >> 64); }
static void finish(const char *name) { printf("%s %llx\n", name, digest); digest = 0; }

static const u128 edges[] = {0, 1, 2, 63, 255, 0x7fffffff, 0x80000000, -1ull >> 1, -1ull, (u128)1 << 64,
                             ((u128)0x123456789abcdef << 64) + 0xfedcba9876543211, (u128)-1 >> 1, (u128)1 << 127, -77, -1};

#define EACH(type, name, ...) \
    for (int i = 0; i < COUNT(edges); i++) for (int j = 0; j < COUNT(edges); j++) { \
        type a = HIDE(edges[i]), b = HIDE(edges[j]); \
        (void)b; __VA_ARGS__; \
    } \
    finish(#type " " name)

#define ARITHMETIC(type) \
    EACH(type, "compare", mix((a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a > b) + 16 * (a >= b) + 32 * !a + 64 * (a && b))); \
    EACH(type, "divide", if (b && b != (type)-1) mix(a / b), mix(a % b)); \
    EACH(type, "shift", mix(a >> (b & 127)), mix((u128)a << (b & 127)), mix(a >> 1), mix(a >> 64), mix(a >> 100), mix((u128)a << 67)); \
    EACH(type, "to float", mix((float)a / 4 < (double)b), mix((type)((long double)a / 4)), mix((type)((double)a / 4)), mix((type)(float)(a / 4)))

#define FROM(type) \
    EACH(type, "converts", mix((_Bool)a), mix((signed char)a), mix((unsigned char)a), mix((short)a), mix((unsigned short)a), \
         mix((int)a), mix((unsigned)a), mix((long)a), mix((unsigned long)a), mix(a), mix((__int128)((float)a / 4)), \
         mix((__int128)((double)a / 4)), mix((type)((long double)a / 2)), mix((type)((double)a / 2)), mix((type)((float)a / 2)))

#define CHECKED(left, right, result) \
    EACH(left, #right " " #result, result r; mix(__builtin_add_overflow(a, (right)HIDE(edges[j]), &r)); mix(r); \
         mix(__builtin_sub_overflow(a, (right)HIDE(edges[j]), &r)); mix(r); \
         mix(__builtin_mul_overflow(a, (right)HIDE(edges[j]), &r)); mix(r))

int main(void) {
    EACH(u128, "wraps", mix(a + b), mix(a - b), mix(a * b), mix(-a), mix(~a ^ b | a & 5), mix(a++), mix(a), mix(b -= 3));
    EACH(long, "widens", mix((__int128)a * b), mix((u128)(unsigned long)a * (unsigned long)b), mix((__int128)a * -3));
    ARITHMETIC(u128); ARITHMETIC(__int128);
    FROM(_Bool); FROM(signed char); FROM(unsigned char); FROM(short); FROM(unsigned short); FROM(int); FROM(unsigned);
    FROM(long); FROM(unsigned long);
    CHECKED(int, int, int); CHECKED(unsigned, unsigned, unsigned); CHECKED(long, long, long);
    CHECKED(unsigned long, unsigned long, unsigned long); CHECKED(unsigned long, int, long); CHECKED(unsigned, unsigned, int);
    CHECKED(unsigned long, unsigned long, signed char); CHECKED(int, unsigned, unsigned long); CHECKED(short, short, short);
    CHECKED(u128, u128, u128); CHECKED(__int128, __int128, __int128); CHECKED(long, unsigned long, __int128);
    SHOW_FLOAT((float)((u128)-1 / 3)); SHOW_FLOAT(1.0L / 3 + 0x1p-70); SHOW((u128)1e30 % 1000003); SHOW(((__int128)-5 >> 100) + 1);
}
