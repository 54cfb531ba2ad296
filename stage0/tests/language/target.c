/* What differs between targets: signs, the layout of bit-fields, long double, and a va_list as a value. */
#include <float.h>
#include <limits.h>
#include <stdarg.h>
#include <stddef.h>

#include "show.h"

#define LAYOUT(...) do { struct { __VA_ARGS__ } s; SHOW(sizeof s); SHOW(_Alignof(__typeof__(s))); } while (0)
#define EXACT(value) printf("%s = %.40Lg\n", #value, (long double)(value))

static int sum(int count, va_list list) {
    va_list copy;
    va_copy(copy, list);
    int total = va_arg(copy, int) * 100;
    va_end(copy);
    while (count--)
        total += va_arg(list, int);
    return total;
}

static int pass_on(int count, ...) {
    va_list list;
    va_start(list, count);
    int total = sum(count, list);
    va_end(list);
    return total;
}

static void compare(long double a, long double b) {
    printf("%d%d%d%d%d%d %d%d\n", a == b, a != b, a < b, a <= b, a > b, a >= b, !a, __builtin_isunordered(a, b));
}

int main(void) {
    SHOW('\377'); SHOW(CHAR_MIN); SHOW(L'\xffffffff' > 0); SHOW((wchar_t)-1 > 0); SHOW(L"\xffffffff"[0] > 0);
#if L'\0' - 1 > 0
    puts("wide characters are unsigned in conditions");
#endif
    LAYOUT(char a; int : 3;);
    LAYOUT(char a; long : 0; char b;);
    LAYOUT(char a; int : 3 __attribute__((packed)); int : 0 __attribute__((packed)););
    SHOW(sizeof(va_list)); SHOW(pass_on(10, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10));

    long double third = HIDE(1.0L) / 3, values[] = {third, -third, 0, -0.0L, __builtin_nanl("")};
    EXACT(LDBL_MAX); EXACT(LDBL_EPSILON); EXACT(LDBL_TRUE_MIN); EXACT(0.1L); EXACT(1.0L / 3 - third);
    EXACT(third * third + third - 7); EXACT(-third); EXACT((float)third); EXACT((double)third);
    EXACT(__builtin_fabsl(-third)); EXACT(__builtin_copysignl(third, HIDE(-0.0L))); EXACT(__builtin_floorl(-third));
    EXACT(HIDE(-1ul)); EXACT(HIDE(-1u)); EXACT(HIDE(LONG_MIN)); EXACT(HIDE((short)-5)); EXACT(HIDE((__int128)1 << 100));
    SHOW((signed char)(third * -100)); SHOW((unsigned)(third * 1e10)); SHOW((unsigned long)(third * 5e19) >> 20);
    SHOW((long)((__int128)(third * 1e30) >> 60)); SHOW((_Bool)third); SHOW(!!__builtin_signbit(-third));
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 5; j++)
            compare(values[i], values[j]);
}
