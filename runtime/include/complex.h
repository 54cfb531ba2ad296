/* Complex arithmetic (C17 7.3). */
#pragma once

#define complex _Complex
#define _Complex_I (__extension__ 1.0iF)
#define I _Complex_I

#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))

/* Declares a function for each of the three precisions. */
#define __REAL_OF_COMPLEX(name) \
    double name(double _Complex); \
    float name##f(float _Complex); \
    long double name##l(long double _Complex);
#define __COMPLEX_OF_COMPLEX(name) \
    double _Complex name(double _Complex); \
    float _Complex name##f(float _Complex); \
    long double _Complex name##l(long double _Complex);

__REAL_OF_COMPLEX(cabs)
__REAL_OF_COMPLEX(carg)
__REAL_OF_COMPLEX(cimag)
__REAL_OF_COMPLEX(creal)

__COMPLEX_OF_COMPLEX(cacos)
__COMPLEX_OF_COMPLEX(casin)
__COMPLEX_OF_COMPLEX(catan)
__COMPLEX_OF_COMPLEX(ccos)
__COMPLEX_OF_COMPLEX(csin)
__COMPLEX_OF_COMPLEX(ctan)
__COMPLEX_OF_COMPLEX(cacosh)
__COMPLEX_OF_COMPLEX(casinh)
__COMPLEX_OF_COMPLEX(catanh)
__COMPLEX_OF_COMPLEX(ccosh)
__COMPLEX_OF_COMPLEX(csinh)
__COMPLEX_OF_COMPLEX(ctanh)
__COMPLEX_OF_COMPLEX(cexp)
__COMPLEX_OF_COMPLEX(clog)
__COMPLEX_OF_COMPLEX(csqrt)
__COMPLEX_OF_COMPLEX(conj)
__COMPLEX_OF_COMPLEX(cproj)

double _Complex cpow(double _Complex, double _Complex);
float _Complex cpowf(float _Complex, float _Complex);
long double _Complex cpowl(long double _Complex, long double _Complex);

#undef __REAL_OF_COMPLEX
#undef __COMPLEX_OF_COMPLEX
