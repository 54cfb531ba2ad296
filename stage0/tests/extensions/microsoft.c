/* Calls by Microsoft's convention. With CALLEES this file has the functions, and otherwise their caller. */
#include <stdio.h>

#define MS __attribute__((ms_abi))

struct three { char c[3]; };
struct pair { float x, y; };
struct big { long a, b, c; };
typedef int ints __attribute__((vector_size(16)));

MS double mixed(signed char a, double b, long c, float d, short e, float f, struct three g, struct pair h);
MS struct big in_memory(float a, struct big b, long double c, double d);
MS struct pair in_word(struct pair a, _Bool b);
MS ints vector(ints a, __int128 b);
MS double variable(int count, ...);
typedef long MS callback(long);
MS long busy(callback *back);

#ifdef CALLEES
MS double mixed(signed char a, double b, long c, float d, short e, float f, struct three g, struct pair h) {
    return printf("%d %g %ld %g %d %g %d %g\n", a, b, c, d, e, f, g.c[2], h.y) / 2.0;
}

MS struct big in_memory(float a, struct big b, long double c, double d) {
    b.a += a, b.b += c, b.c += d;
    return b;
}

MS struct pair in_word(struct pair a, _Bool b) { return (struct pair){a.y, a.x + b}; }
MS ints vector(ints a, __int128 b) { return a * (int)(b >> 64); }

MS double variable(int count, ...) {
    __builtin_ms_va_list list, copy;
    __builtin_ms_va_start(list, count);
    __builtin_ms_va_copy(copy, list);
    double sum = __builtin_va_arg(copy, double);
    while (count--)
        sum = sum * 2 + __builtin_va_arg(list, double), sum -= __builtin_va_arg(list, int);
    __builtin_ms_va_end(list);
    return sum;
}

/* It uses the registers that only this convention preserves. */
MS long busy(callback *back) {
    __asm__ volatile("xor %%esi, %%esi; xor %%edi, %%edi; xorps %%xmm6, %%xmm6; xorps %%xmm13, %%xmm13"
                     ::: "rsi", "rdi", "xmm6", "xmm13");
    return back(20) + 1;
}
#else
static MS long doubled(long n) { return 2 * n; }

int main(int count, char **arguments) {
    printf("%g\n", mixed(-1, 2.5, -3, 4.5f, -5, 6.5f, (struct three){{7, 8, 9}}, (struct pair){10, 11}));
    struct big given = {1, 2, 3}, got = in_memory(10, given, 20, 30);
    struct pair(MS *const pointer)(struct pair, _Bool) = in_word;
    printf("%ld %ld %ld %ld %g\n", given.a, got.a, got.b, got.c, pointer((struct pair){1, 2}, 1).y);
    printf("%d %g\n", vector((ints){1, 2, 3, 4}, (__int128)5 << 64)[3], variable(3, 1.5, 2, 3.5, 4, 5.5, 6));
    register long rsi __asm__("rsi") = 5 * count, rdi __asm__("rdi") = 6 * count;
    register double xmm6 __asm__("xmm6") = 7 * count, xmm13 __asm__("xmm13") = 8 * count;
    __asm__ volatile("" : "+r"(rsi), "+r"(rdi), "+x"(xmm6), "+x"(xmm13));
    long result = busy(doubled);
    __asm__ volatile("" : "+r"(rsi), "+r"(rdi), "+x"(xmm6), "+x"(xmm13));
    printf("%ld %ld %g\n", result, rsi * rdi, xmm6 * xmm13);
}
#endif
