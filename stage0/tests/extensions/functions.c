/* Prints the results of <complex.h>'s functions, on special and on seeded arguments. A judge compares two such
 * outputs. Each line has a name, the format's epsilon, the argument and the result. */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

#define FUNCTIONS(each) \
    each(cabs) each(carg) each(cproj) each(conj) each(csqrt) each(cexp) each(clog) each(ccos) each(csin) each(ctan) \
    each(ccosh) each(csinh) each(ctanh) each(cacos) each(casin) each(catan) each(cacosh) each(casinh) each(catanh)

/* A long double result is shown as two doubles. */
static void show(const char *name, double epsilon, double complex z, long double complex result) {
    printf("%s %e %.17e %.17e", name, epsilon, creal(z), cimag(z));
    for (int i = 0; i < 2; i++) {
        long double part = i ? cimagl(result) : creall(result);
        printf(" %.17e %.17e", (double)part, isfinite((double)part) ? (double)(part - (double)part) : 0);
    }
    putchar('\n');
}

static void try(double complex z) {
#define TRY(name) \
    show(#name, DBL_EPSILON, z, name(z)), show(#name, FLT_EPSILON, z, name##f((float complex)z)); \
    show(#name, LDBL_EPSILON, z, name##l(z));
    FUNCTIONS(TRY)
}

static double seeded(int spread) {
    static unsigned long long state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return ldexp((double)((long long)state >> 11), -52 + (int)(state >> 20 & 0xffff) % (2 * spread + 1) - spread);
}

int main(void) {
    static const double special[] = {0, 1, 0.5, 3, 711, 1e-30, 1e30, 1e-310, DBL_MAX, INFINITY, NAN};
    enum { COUNT = 2 * sizeof special / sizeof *special };
    for (int i = 0; i < COUNT * COUNT; i++) {
        double x = special[i % COUNT / 2], y = special[i / COUNT / 2];
        try(CMPLX(i & 1 ? -x : x, i / COUNT & 1 ? -y : y));
    }
    for (int i = 0; i < 200; i++) {
        double x = seeded(i % 2 ? 2 : 30), y = seeded(i % 4 < 2 ? 2 : 30), cosine = seeded(0);
        try(CMPLX(x, y)), try(CMPLX(cosine, sqrt(1 - cosine * cosine)));
    }
    show("cpow", DBL_EPSILON, 2, cpow(1 + I, 1.5 - 0.25 * I)), show("cpow", FLT_EPSILON, 2, cpowf(1 + I, 0.5f));
    show("cpow", LDBL_EPSILON, 2, cpowl(1 + I, 0.5));
}
