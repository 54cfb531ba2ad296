/* What gcc 12 lacks: _BitInt, and clang's builtins. */
#include <stdarg.h>

#include "../language/show.h"

#define WHOLE(...) printf("%s = %llx %llx\n", #__VA_ARGS__, (long long)((__int128)(__VA_ARGS__) >> 64), (long long)(__VA_ARGS__))

static volatile unsigned __int128 first = (unsigned __int128)0xfedcba9876543210 << 64 | 0x8123456789abcdef, second = 0x35;

/* Signed operands are shrunk first, so that nothing overflows. */
#define OPERATORS(name, type, bits, shrink) \
    static __attribute__((noinline)) type name##_passed(char c, type a, ...) { \
        va_list list; \
        va_start(list, a); \
        a ^= va_arg(list, struct { type inner; }).inner; \
        va_end(list); \
        return a; \
    } \
    static void name(void) { \
        static const type constants[] = {(type)-1, (type)0x1234567, (type)1.9, (type)77 >> (bits > 1)}; \
        type a = first, b = second, c = a >> (shrink), d = b >> (shrink); \
        struct { char c; type whole, field : (bits + 1) / 2; } s = {1, a, a}; \
        puts(#name); \
        SHOW(sizeof a), SHOW(sizeof s), SHOW(sizeof(a + a)), SHOW(sizeof(a + 1)), SHOW(sizeof(a + 1ull)), SHOW(a > -1); \
        for (int i = 0; i < COUNT(constants); i++) \
            WHOLE(constants[i]); \
        WHOLE(a), WHOLE(c + d), WHOLE(c - d), WHOLE(c * d), WHOLE(a / b), WHOLE(a % b), WHOLE(-c), WHOLE(~a), WHOLE(a ^ b); \
        SHOW(a < b), SHOW(a == b), SHOW(!a), SHOW((_Bool)a), SHOW((double)a < 0), WHOLE((type)HIDE(1.5)), WHOLE((_BitInt(5))a); \
        WHOLE(c += d), WHOLE(c++), WHOLE(--c), WHOLE(a >>= bits - 1), WHOLE(s.field), WHOLE(s.field = b), WHOLE(s.whole); \
        WHOLE(name##_passed(1, b, (struct { type inner; }){c})); \
        SHOW(__builtin_add_overflow(s.whole, HIDE(1000), &d)), WHOLE(d); \
    }
OPERATORS(u1, unsigned _BitInt(1), 1, 0)
OPERATORS(s7, _BitInt(7), 7, 4)
OPERATORS(u13, unsigned _BitInt(13), 13, 0)
OPERATORS(s32, signed _BitInt(32), 32, 17)
OPERATORS(u33, _BitInt(33) unsigned, 33, 0)
OPERATORS(s63, _BitInt(63), 63, 32)
OPERATORS(u65, unsigned _BitInt(65), 65, 0)
OPERATORS(s100, _BitInt(100), 100, 51)
OPERATORS(u128, unsigned _BitInt(128), 128, 0)

int main(void) {
    u1(), s7(), u13(), s32(), u33(), s63(), u65(), s100(), u128();
    SHOW(_Generic(3wb, _BitInt(3): 1, default: 0)), SHOW(_Generic(0xffuwb, unsigned _BitInt(8): 1, default: 0)), SHOW(7uwb + 1uwb);
    SHOW(__builtin_bitreverse8(first)), SHOW(__builtin_bitreverse16(first)), SHOW(__builtin_bitreverse32(0x12345678));
    SHOW(__builtin_bitreverse64(first)), SHOW(__builtin_rotateleft8(first, 11)), SHOW(__builtin_rotateright16(first, second));
    SHOW(__builtin_clzg((unsigned char)second)), SHOW(__builtin_clzg(second)), SHOW(__builtin_clzg((unsigned _BitInt(70))first));
    SHOW(__builtin_ctzg(second << 70)), SHOW(__builtin_ctzg(HIDE(0u), -1)), SHOW(__builtin_popcountg(first));
    unsigned long long carry;
    SHOW(__builtin_addcll(first, first, 1, &carry)), SHOW(carry), SHOW(__builtin_subcll(second, second, 1, &carry)), SHOW(carry);
    __builtin_assume(carry == 1);
}
