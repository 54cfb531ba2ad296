/* Prints checksums of the compiler support routines' results, to be compared with libgcc's. */
#include <float.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef __int128 int128;
typedef unsigned __int128 uint128;

uint128 __ashlti3(uint128, int), __lshrti3(uint128, int), __udivmodti4(uint128, uint128, uint128 *);
int128 __ashrti3(int128, int), __negti2(int128), __multi3(int128, int128);
int128 __divmodti4(int128, int128, int128 *);
int __popcountdi2(uint64_t), __popcountti2(uint128), __parityti2(uint128), __clrsbdi2(int64_t);
int __clzti2(uint128), __ctzti2(uint128), __ffsti2(uint128);
uint64_t __bswapdi2(uint64_t), __fixunsdfdi(double);
double __powidf2(double, int);

enum { ROUNDS = 20000 };

static uint64_t state;

static uint64_t random_bits(void) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

/* Of any length, and often with long runs of equal bits, which make ties and carries. Never zero. */
static uint128 operand(void) {
    uint128 value = (uint128)random_bits() << 64;
    value |= random_bits();
    if (random_bits() % 2) {
        value = (uint128)1 << random_bits() % 128;
        value += (uint128)1 << random_bits() % 128;
        value += random_bits() % 3;
    }
    value >>= random_bits() % 2 ? random_bits() % 128 : 0;
    value = random_bits() % 4 ? value : -value;
    return value ? value : 1;
}

static uint128 bits_of(long double value) {
    uint128 bits = 0;
    memcpy(&bits, &value, LDBL_MANT_DIG == 64 ? 10 : sizeof value);
    return bits;
}

#define CHECK(expression)                                                                                    \
    do {                                                                                                     \
        uint64_t sum = state = 0x9e3779b97f4a7c15;                                                           \
        for (int i = 0; i < ROUNDS; i++) {                                                                   \
            uint128 a = operand(), b = operand(), result = (expression);                                     \
            sum = (sum << 7 | sum >> 57) * 31 + (uint64_t)result + 3 * (uint64_t)(result >> 64);             \
        }                                                                                                    \
        printf("%s: %016llx\n", #expression, (unsigned long long)sum);                                       \
    } while (0)

#define CHECK_CONVERSIONS(real)                                                                              \
    CHECK(bits_of((real)a));                                                                                 \
    CHECK(bits_of((real)(int128)a));                                                                         \
    CHECK((uint128)((real)(a >> 1) * (real)1.7));                                                            \
    CHECK((int128)((real)(int128)a * (real)0.7))

int main(void) {
    CHECK(a / b);
    CHECK(a % b);
    CHECK((int128)(a | 1) / (int128)b);
    CHECK((int128)(a | 1) % (int128)b);
    CHECK((a = __udivmodti4(a, b, &b), a * 5 + b));
    CHECK((a = __divmodti4(a | 1, b, (int128 *)&b), a * 5 + b));
    CHECK(__ashlti3(a, i % 128));
    CHECK(__lshrti3(a, i % 128));
    CHECK(__ashrti3(a, i % 128));
    CHECK(__negti2(a));
    CHECK(__multi3(a, b));
    CHECK(__popcountdi2(a));
    CHECK(__popcountti2(a));
    CHECK(__parityti2(a));
    CHECK(__clrsbdi2(a));
    CHECK(__clzti2(a));
    CHECK(__ctzti2(a));
    CHECK(__ffsti2(a - 1));
    CHECK(__bswapdi2(a));
    CHECK(__fixunsdfdi((uint64_t)a * 0.9));
    CHECK(bits_of(__powidf2((int)a / 1e9, i % 41 - 20)));
    CHECK_CONVERSIONS(float);
    CHECK_CONVERSIONS(double);
    CHECK_CONVERSIONS(long double);
    return 0;
}
