/* gcc's builtins, on constants and on values known only at run time. */
#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "show.h"

#define BOTH(builtin, value) SHOW(builtin(value)), SHOW(builtin(HIDE(value)))
#define CLASSIFY(name, x) \
    printf(name ": %d %d %d %d %d %d %d %d\n", !!__builtin_isnan(x), !!__builtin_isinf(x), __builtin_isinf_sign(x), \
           !!__builtin_isfinite(x), !!__builtin_isnormal(x), !!__builtin_signbit(x), __builtin_fpclassify(1, 2, 3, 4, 5, x), \
           __builtin_isunordered(x, 1) + 2 * __builtin_islessgreater(x, 0) + 4 * __builtin_isgreaterequal(x, 0))
#define CLASSIFY_BOTH(x) CLASSIFY(#x, x), CLASSIFY(#x, HIDE(x))

struct nested { char c; struct { int items[4]; } inner[2]; };
enum { FOLDED = __builtin_popcount(0xff) + __builtin_bswap16(0x100) + __builtin_expect(2, 0) + offsetof(struct nested, inner[1].items[2]) };
static const double special[] = {__builtin_inf(), -__builtin_huge_val(), __builtin_nan(""), __builtin_nan("0x15"), __builtin_fabs(-2)};

static int sum_on_stack(int count) {
    int *first = __builtin_alloca(count * sizeof *first), sum = 0;
    for (int i = 0; i < count; i++) {
        char *more = __builtin_alloca(i + 1);
        first[i] = more[i] = i;
        sum += (uintptr_t)more % 16;
    }
    while (count--) sum += first[count];
    return sum;
}

static __attribute__((noinline)) int is_deeper(void *outer) {
    return (char *)__builtin_frame_address(0) < (char *)outer && __builtin_return_address(0);
}

int main(void) {
    BOTH(__builtin_clz, 1000); BOTH(__builtin_clzl, 1000); BOTH(__builtin_ctz, 0x80000000); BOTH(__builtin_ctzll, 1ll << 50);
    BOTH(__builtin_popcount, -1); BOTH(__builtin_popcountll, -2); BOTH(__builtin_parity, 7); BOTH(__builtin_parityl, 3l << 40);
    BOTH(__builtin_ffs, 0); BOTH(__builtin_ffs, 48); BOTH(__builtin_ffsll, 1ll << 40); BOTH(__builtin_clrsb, 0);
    BOTH(__builtin_clrsb, -5); BOTH(__builtin_clrsbl, 77); BOTH(__builtin_bswap16, 0x1234); BOTH(__builtin_bswap32, 0x123456f8);
    BOTH(__builtin_bswap64, 0x0102030405060708); BOTH(abs, -4); BOTH(__builtin_labs, -5000000000); BOTH(__builtin_floor, -2.5);
    BOTH(ceilf, 2.5f); BOTH(truncl, -7.9L); BOTH(sqrt, 50.0); BOTH(__builtin_sqrtl, 17.0L); BOTH(fabsl, -3.0L);
    SHOW_FLOAT(__builtin_copysignl(HIDE(2.0L), -0.0)); SHOW_FLOAT(copysignf(-1, HIDE(3.f))); SHOW(isnan(sqrt(HIDE(-1.0))) != 0);
    CLASSIFY_BOTH(1.f); CLASSIFY_BOTH(-0.0); CLASSIFY_BOTH(DBL_MIN / 2); CLASSIFY_BOTH(-__builtin_infl());
    CLASSIFY_BOTH(__builtin_nanf("")); CLASSIFY_BOTH(LDBL_MIN); CLASSIFY_BOTH(-LDBL_MIN / 4); CLASSIFY_BOTH(__builtin_inff());
    SHOW(FOLDED); SHOW_BYTES(special); SHOW(offsetof(struct nested, inner[HIDE(1)].items[HIDE(3)]));
    SHOW(__builtin_constant_p(3 * 4)); SHOW(__builtin_constant_p(HIDE(1))); SHOW(sizeof __builtin_choose_expr(0, 1, "four"));
    SHOW(__builtin_expect(HIDE(9), 0)); SHOW(__builtin_object_size(HIDE((char *)0), 0)); SHOW(sum_on_stack(HIDE(20)));
    SHOW(is_deeper(__builtin_frame_address(0))); SHOW(strlen("abc\0d" + 1)); SHOW(__builtin_strcmp(HIDE(&*"a"), "b") < 0);

    char text[40] = "0123456789abcdefghij", *cursor = text;
    SHOW((char *)memcpy(cursor++, "xyz", 3) - text); SHOW((char *)__builtin_memset(cursor += 9, 0, 2) - text);
    __builtin_memmove(text + 1, text, 5), memset(text + 14, '-', 2), __builtin_prefetch(cursor++, 0, 1);
    SHOW_BYTES(text); SHOW(*(char *)__builtin_assume_aligned(cursor + 1, 1));
    unsigned long size;
    SHOW(__builtin_umull_overflow(HIDE(1ul << 32), 1ul << 32, &size)); SHOW(__builtin_add_overflow(size, -1, &size)); SHOW(size);
    if (HIDE(0)) __builtin_unreachable();
    if (HIDE(0)) __builtin_trap();
}
