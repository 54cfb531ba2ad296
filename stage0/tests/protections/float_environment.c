/* What a program sees of rounding modes and exception flags. PRAGMA says how it asks. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#ifdef PRAGMA
#pragma STDC FENV_ACCESS ON
#endif

#define APART __attribute__((noinline))

static const double folded = 1.0 / 3;
volatile double sink;

static void show_flags(const char *what) {
    printf("%s: %d%d%d\n", what, !!fetestexcept(FE_INVALID), !!fetestexcept(FE_DIVBYZERO), !!fetestexcept(FE_OVERFLOW));
    feclearexcept(FE_ALL_EXCEPT);
}

static double third(void) {
    return 1.0 / 3;
}

APART static void in_each_mode(double a, double b, long long odd) {
    static const int modes[] = {FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST};
    volatile long double extended[4];
    for (int mode = 0; mode < 4; mode++) {
        fesetround(modes[mode]);
        volatile double results[] = {a / b, third(), (float)(a / 10), (float)0.1, (double)odd, 1.0 - 1.0, sqrt(b), a * 1e-300 + 1, folded};
        extended[mode] = (long double)a / b;
        fesetround(FE_TONEAREST);
        for (unsigned i = 0; i < sizeof results / sizeof *results; i++)
            printf("%a ", results[i]);
        printf("\n");
    }
    // Which neighbour is the nearest depends on the target's format.
    printf("%d %d\n", extended[0] < extended[1], extended[0] == extended[2]);
}

// The only calls of these functions, so that their arguments are the same everywhere.
APART static void in_the_library(void) {
    fesetround(FE_UPWARD);
    volatile double results[] = {rint(0.5), rintf(2.5f), lrint(0.5), fdim(1.0, -1e-30)};
    fesetround(FE_TONEAREST);
    printf("%a %a %a %a\n", results[0], results[1], results[2], results[3]);
}

APART static void compare_extended(long double nan) {
    feclearexcept(FE_ALL_EXCEPT);
    volatile int holds = isless(nan, 1);
    show_flags("long isless");
    holds = nan < 1;
    show_flags("long less");
}

APART static double guarded(double dividend, double divisor, int count) {
    double total = 0;
    for (int i = 0; i < count; i++)
        if (divisor != 0)
            total += dividend / divisor;
    return total;
}

APART static void raised(double zero, double huge, double nan) {
    (void)(1 / zero);
    show_flags("unused quotient");
    double unused = huge * huge;
    show_flags("unused product");
    sink = 1.0 / 0.0;
    show_flags("constant quotient");
    sink = nan < huge;
    show_flags("less");
    sink = isless(nan, huge) + isfinite(nan) + isnormal(nan) + (nan == huge) + islessgreater(nan, huge);
    show_flags("quiet");
    sink = guarded(huge, zero, 10);
    show_flags("guarded");
}

int main(void) {
    in_the_library();
    compare_extended(NAN);
    volatile double one = 1, three = 3, zero = 0, huge = 1e300, nan = NAN;
    in_each_mode(one, three, (1LL << 60) + 1);
    feclearexcept(FE_ALL_EXCEPT);
    raised(zero, huge, nan);
}
