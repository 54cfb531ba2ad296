/* Which flags each operation raises, and when. clang, which honours the pragma, is the reference. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#pragma STDC FENV_ACCESS ON
#define APART __attribute__((noinline)) static

APART void show(const char *what, unsigned long long result) {
    printf("%s: %llx%s%s%s\n", what, result, fetestexcept(FE_INVALID) ? " invalid" : "",
           fetestexcept(FE_DIVBYZERO) ? " zero" : "", fetestexcept(FE_INEXACT) ? " inexact" : "");
    feclearexcept(FE_ALL_EXCEPT);
}
#define SHOW(expression) show(#expression, expression)

#define CHECKS(name, type)                                                                                   \
    APART void name(type nan, type one, type zero, type huge, unsigned long long odd) {                      \
        feclearexcept(FE_ALL_EXCEPT);                                                                        \
        SHOW(nan < one), SHOW(nan >= one), SHOW(nan == one), SHOW(nan != one), SHOW(!(nan > 0));             \
        SHOW(isless(nan, one)), SHOW(islessgreater(nan, one)), SHOW(isunordered(nan, one));                  \
        SHOW(isnan(nan) != 0), SHOW(isfinite(nan) != 0), SHOW(isinf(nan) != 0), SHOW(isnormal(nan) != 0);    \
        SHOW(fpclassify(nan) == FP_NAN);                                                                     \
        SHOW((unsigned long long)huge), SHOW((unsigned long long)one), SHOW(((void)(int)huge, 0));           \
        SHOW(((void)(one / zero), 0));                                                                       \
        int is_less = nan < one;                                                                             \
        show("compared", 0);                                                                                 \
        SHOW(is_less ? 5 : 6), SHOW(is_less == 0);                                                           \
        for (int i = 0; i < 4; i++) {                                                                        \
            fesetround((int[]){FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST}[i]);                     \
            SHOW((unsigned long long)(type)odd), SHOW(signbit((type)(odd - odd)) != 0);                      \
        }                                                                                                    \
    }
CHECKS(floats, float)
CHECKS(doubles, double)
#ifdef __x86_64__
CHECKS(extended, long double)
#endif

int main(void) {
    volatile float nan = NAN, one = 1, zero = 0, huge = 0x1.8p63;
    volatile unsigned long long odd = 0x8000000000000401;
    floats(nan, one, zero, huge, odd);
    doubles(nan, one, zero, huge, odd);
#ifdef __x86_64__
    extended(nan, one, zero, huge, odd);
#endif
}
