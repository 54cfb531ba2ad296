/* Prints what fenv.h, tgmath.h and the macros of math.h do, to be compared with the host's. */
#define _GNU_SOURCE 1
#include <fenv.h>
#include <float.h>
#include <stdio.h>
#include <tgmath.h>

#define SHOW(expression) printf("%s: %d\n", #expression, (int)(expression))

static volatile double one = 1, zero = 0, result;
static volatile long double long_one = 1, long_result;

static void rounding(void) {
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST, 1};
    for (int i = 0; i < 5; i++) {
        SHOW(fesetround(modes[i]) == 0);
        SHOW(fegetround());
        result = -one / 10;
        long_result = long_one / 3;
        printf("%a %La\n", result, long_result);
    }
}

static void flags(void) {
    fenv_t saved;
    fexcept_t some;
    feclearexcept(FE_ALL_EXCEPT);
    result = one / zero;
    long_result = long_one / 3;
    SHOW(fetestexcept(FE_ALL_EXCEPT));
    fegetexceptflag(&some, FE_ALL_EXCEPT);
    feclearexcept(FE_DIVBYZERO);
    SHOW(fetestexcept(FE_ALL_EXCEPT));
    fesetround(FE_UPWARD);
    feholdexcept(&saved);
    SHOW(fetestexcept(FE_ALL_EXCEPT));
    fesetround(FE_DOWNWARD);
    feraiseexcept(FE_INVALID);
    feupdateenv(&saved);
    SHOW(fetestexcept(FE_ALL_EXCEPT));
    SHOW(fegetround());
    fesetenv(FE_DFL_ENV);
    fesetexceptflag(&some, FE_DIVBYZERO | FE_OVERFLOW);
    result = nearbyint(one + 0.5);
    SHOW(fetestexcept(FE_ALL_EXCEPT));
    SHOW(fegetround());
}

static void generic(void) {
    SHOW(sizeof sin(1.0f));
    SHOW(sizeof sin(1));
    SHOW(sizeof sin(1.0L));
    SHOW(sizeof pow(1.0f, 2));
    SHOW(sizeof fma(1.0f, 1.0f, 1.0L));
    SHOW(sizeof ldexp(1.0f, 2));
    SHOW(sizeof nexttoward(1.0f, 2.0L));
    SHOW(hypot(3, 4.0f) + exp10(one + 2));
    double sine, cosine;
    sincos(one, &sine, &cosine);
    printf("%.12f %.12f\n", sine, cosine);
}

static void classes(void) {
    const long double values[] = {-0.0, -1.5, DBL_MIN / 2, LDBL_MIN / 2, DBL_MAX, HUGE_VALL, NAN};
    for (int i = 0; i < 7; i++) {
        long double x = values[i];
        printf("%d %d %d %d %d %d\n", fpclassify(x), fpclassify((double)x), fpclassify((float)x), !signbit(x),
               !isnormal(x), islessgreater(x, 0));
    }
}

int main(void) {
    rounding();
    flags();
    generic();
    classes();
    return 0;
}
