/* The complex float functions, which compute in double. */
#include <complex.h>

#define OF_ONE(result, name) \
    result name##f(float complex z) { return (result)name(z); }
#define COMPLEX(name) OF_ONE(float complex, name)

OF_ONE(float, cabs) OF_ONE(float, carg) OF_ONE(float, creal) OF_ONE(float, cimag)
COMPLEX(conj) COMPLEX(cproj) COMPLEX(csqrt) COMPLEX(cexp) COMPLEX(clog)
COMPLEX(ccos) COMPLEX(csin) COMPLEX(ctan) COMPLEX(ccosh) COMPLEX(csinh) COMPLEX(ctanh)
COMPLEX(cacos) COMPLEX(casin) COMPLEX(catan) COMPLEX(cacosh) COMPLEX(casinh) COMPLEX(catanh)

float complex cpowf(float complex base, float complex exponent) {
    return (float complex)cpow(base, exponent);
}
