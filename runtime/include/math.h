/* Mathematics: ISO C's real functions, the POSIX constants, and a few GNU extras. */
#pragma once

typedef float float_t;
typedef double double_t;

#define HUGE_VAL (__builtin_huge_val())
#define HUGE_VALF (__builtin_huge_valf())
#define HUGE_VALL (__builtin_huge_vall())
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#ifdef __aarch64__
#define FP_ILOGB0 (-2147483647)
#define FP_ILOGBNAN 2147483647
#else
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN (-2147483647 - 1)
#endif

#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#ifdef __wasm__
#define math_errhandling MATH_ERRNO
#else
#define math_errhandling (MATH_ERRNO | MATH_ERREXCEPT)
#endif

#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf_sign(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.785398163397448309616
#define M_1_PI 0.318309886183790671538
#define M_2_PI 0.636619772367581343076
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.707106781186547524401

/* The sign of the gamma function at the latest argument of lgamma. */
extern int signgam;

/* Every function, for one type and the suffix of its names. */
#define __DECLARE_MATH(real, s)                                                                              \
    real acos##s(real); real asin##s(real); real atan##s(real); real cos##s(real); real sin##s(real);        \
    real tan##s(real); real acosh##s(real); real asinh##s(real); real atanh##s(real); real cosh##s(real);    \
    real sinh##s(real); real tanh##s(real); real exp##s(real); real exp2##s(real); real expm1##s(real);      \
    real log##s(real); real log10##s(real); real log1p##s(real); real log2##s(real); real logb##s(real);     \
    real cbrt##s(real); real fabs##s(real); real sqrt##s(real); real erf##s(real); real erfc##s(real);       \
    real lgamma##s(real); real tgamma##s(real); real ceil##s(real); real floor##s(real);                     \
    real nearbyint##s(real); real rint##s(real); real round##s(real); real trunc##s(real);                   \
    real atan2##s(real, real); real hypot##s(real, real); real pow##s(real, real); real fmod##s(real, real); \
    real remainder##s(real, real); real copysign##s(real, real); real nextafter##s(real, real);              \
    real fdim##s(real, real); real fmax##s(real, real); real fmin##s(real, real);                            \
    real fma##s(real, real, real); real frexp##s(real, int *); real ldexp##s(real, int);                     \
    real modf##s(real, real *); real scalbn##s(real, int); real scalbln##s(real, long);                      \
    real remquo##s(real, real, int *); real nan##s(const char *); real nexttoward##s(real, long double);     \
    int ilogb##s(real); long lrint##s(real); long lround##s(real); long long llrint##s(real);                \
    long long llround##s(real); real lgamma##s##_r(real, int *);

__DECLARE_MATH(double, )
__DECLARE_MATH(float, f)
__DECLARE_MATH(long double, l)
#undef __DECLARE_MATH

/* Programs often have names like these of their own. */
#if !defined __STRICT_ANSI__ || defined _XOPEN_SOURCE || defined _GNU_SOURCE
double j0(double), j1(double), jn(int, double), y0(double), y1(double), yn(int, double);
#endif
#if defined _XOPEN_SOURCE || defined _GNU_SOURCE
#define MAXFLOAT __FLT_MAX__
#endif
#ifdef _GNU_SOURCE
double exp10(double);
float exp10f(float);
long double exp10l(long double);
void sincos(double, double *, double *);
void sincosf(float, float *, float *);
void sincosl(long double, long double *, long double *);
#endif
