/* The builtins about the source, overflow in any mixture of types, jumps, and what the optimizer finds constant. */
#include <string.h>

#include "../language/show.h"

static const __int128 samples[] = {0, 1, -1, 2, 0x7fffffff, -0x80000000ll, -1ull, (__int128)1 << 64, -((__int128)1 << 63),
                                   ((unsigned __int128)1 << 127) - 1, (unsigned __int128)1 << 127};
static unsigned long long hash;

#define ONE(builtin, left, right, result) { \
        result r; \
        hash = hash * 31 + __builtin_##builtin##_overflow(HIDE((left)a), HIDE((right)b), &r); \
        hash = hash * 31 + (unsigned long long)r + (unsigned long long)((unsigned __int128)r >> 64); \
        hash = hash * 31 + __builtin_##builtin##_overflow_p((left)a, (right)b, r); \
    }
#define EACH(...) ONE(add, __VA_ARGS__) ONE(sub, __VA_ARGS__) ONE(mul, __VA_ARGS__)

static void overflow(__int128 a, __int128 b) {
    EACH(__int128, unsigned __int128, __int128) EACH(unsigned __int128, int, unsigned __int128)
    EACH(__int128, __int128, int) EACH(unsigned __int128, long long, unsigned long long) EACH(int, unsigned, short)
}

static void *place[5];
static __attribute__((noinline)) void leave(int depth) {
    if (depth == 0)
        __builtin_longjmp(place, 1);
    leave(depth - 1);
    puts("not reached");
}

static __attribute__((noinline)) int come_back(int kept) {
    if (__builtin_setjmp(place))
        return kept;
    leave(3);
    return -1;
}

#ifdef __OPTIMIZE__
void needs_a_constant(void);
#define INSIST(holds) ((holds) ? (void)0 : needs_a_constant())
#else
#define INSIST(holds) (void)0
#endif

static inline __attribute__((always_inline)) int twice(int n, double scale) {
    INSIST(__builtin_constant_p(n + 1) && __builtin_constant_p(scale) && __builtin_constant_p("text"[1]));
    enum { NOW = __builtin_constant_p(n) };
    return 2 * n + NOW;
}

int main(int count, char **arguments) {
    SHOW(__builtin_LINE()), SHOW_TEXT(__builtin_FUNCTION()), SHOW(strcmp(__builtin_FILE(), __FILE__));
    SHOW(__builtin_classify_type(1)), SHOW(__builtin_classify_type("")), SHOW(__builtin_classify_type((union { int a; }){0}));
    SHOW_FLOAT(__builtin_powi(3, count + 2)), SHOW_FLOAT(__builtin_powif(2, -count)), SHOW_FLOAT(__builtin_powil(-1.5, 3));
    SHOW(__builtin_bswap128(HIDE(samples[4] * samples[6])) >> 40);
    for (int i = 0; i < COUNT(samples) * COUNT(samples); i++)
        overflow(samples[i / COUNT(samples)], samples[i % COUNT(samples)]), SHOW(hash);
    struct { int bits : 3; } field = {0};
    SHOW(__builtin_add_overflow_p(2, count, field.bits)), SHOW(__builtin_add_overflow_p(3, count, field.bits));
    SHOW(come_back(count + 6)), SHOW(twice(4, 1.5)), SHOW(__builtin_constant_p(count)), SHOW(__builtin_constant_p(count++));
    char *aligned = __builtin_alloca_with_align(count, 2048);
    __builtin___clear_cache(aligned, aligned + 1);
    SHOW((size_t)aligned % 256);
}
