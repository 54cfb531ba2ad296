/* The Bessel functions, to fewer digits than two libraries could differ in. */
#include <errno.h>
#include <math.h>
#include <stdio.h>

static void show(const char *call, double value) {
    printf("%s = %.9g, errno %d\n", call, isnan(value) ? NAN : value, errno);
}

#define SHOW(call) show(#call, (errno = 0, call))

int main(void) {
    static const double places[] = {1e-9, 0.3, 2, 7.5, 24.9, 25.1, 300, 1e9};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        double x = places[i];
        printf("%g: %.9g %.9g %.9g %.9g\n", x, j0(x), j1(-x), y0(x), y1(x));
        for (int n = -3; n < 20; n += 11)
            printf("    order %d: %.9g %.9g\n", n, jn(n, x), yn(n, x));
    }
    SHOW(j0(0));
    SHOW(j1(-0.0));
    SHOW(j0(INFINITY));
    SHOW(j1(NAN));
    SHOW(jn(1000, 1));
    SHOW(y0(0));
    SHOW(y1(-1));
    SHOW(y1(INFINITY));
    SHOW(yn(1000, 1));
}
