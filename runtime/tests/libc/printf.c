/* printf: the corners by name, then seeded directives on seeded values. */
#define _GNU_SOURCE
#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "seeded.h"

static char text[20000];

static void corners(void) {
    const char *volatile null = NULL;
    printf("[%d] [%ld] [%llu] [%hhd] [%hu] [%zu] [%jd] [%td]\n", INT_MIN, LONG_MIN, ULLONG_MAX, 200, -1,
           SIZE_MAX, INTMAX_MAX, PTRDIFF_MIN);
    printf("[%.0d] [%#.0o] [%#x] [%#o] [%#b] [%" PRIx64 "]\n", 0, 0, 0, 8, 5, UINT64_MAX);
    printf("[%5s] [%-5s] [%.2s] [%*.*s] [%c] [%3c] [%%] [%y]\n", "a", "b", "cde", -4, 1, "fg", 'h', 'i');
    printf("[%s] [%.3s] [%p] [%10p] [%p]\n", null, null, NULL, NULL, (void *)0xbeef);
    printf("%3$s %1$d %2$.2f %1$*4$d %5$Lg\n", 1, 2.5, "three", 4, 5.0L);
    printf("%f %E %+g %5a %-6F| %05f\n", INFINITY, -INFINITY, NAN, INFINITY, NAN, INFINITY);
    printf("%f %e %g %a %#g %#.0f %#.0e\n", -0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
    printf("%.0f %.0f %.0f %.1f %.2f %g %g %g\n", 0.5, 1.5, 2.5, 0.25, 9.995, 999999.5, 1e-4, 9.9999995e-5);
    printf("%f\n%.1080f\n%a %a %.0a %.1a\n", DBL_MAX, DBL_TRUE_MIN, DBL_MIN, DBL_TRUE_MIN, 1.5, 1.999);
    printf("%La %La %.0La %La\n", 1.0L, LDBL_MAX, 15.9L, LDBL_TRUE_MIN);
    snprintf(text, sizeof text, "%Lf", LDBL_MAX), note(text);
    snprintf(text, sizeof text, "%.17000Lf", LDBL_MIN - LDBL_TRUE_MIN), note(text);
    report("longest");
}

static void errors(void) {
    for (int error = -1; error < 135; error++) {
        errno = error;
        printf("%m, %#m, [%-12.9m] [%#08m] %s\n", strerror(error));
    }
    errno = EDOM;
    printf("%2$s %m %1$d\n", 1, "numbered");
    printf("%Zu %I5d %'Id %+p\n", SIZE_MAX, 1, 1000, (void *)1);
}

static void destinations(void) {
    char small[4], *allocated;
    int count;
    signed char narrow_count;
    volatile size_t size = sizeof small;
    printf("%d %s\n", snprintf(small, size, "%d", 123456), small);
    printf("%d\n", snprintf(NULL, 0, "%100d", 1));
    sprintf(text, "abc%n%200d%hhn", &count, 1, &narrow_count);
    printf("%d %d\n", count, narrow_count);
    count = asprintf(&allocated, "%2000d%s", 7, "x");
    printf("%d %s\n", count, allocated + 1998);
    free(allocated);
    printf("%d\n", printf("%3000s|\n", "wider than any buffer"));
    count = snprintf(text, sizeof text, "%ls", L"\x100");
    printf("%d %d\n", count, errno == EILSEQ);
    fflush(stdout);
    dprintf(1, "%s %d\n", "descriptor", 1);
}

static void random_directive(char *format, const char *length, const char *conversions) {
    *format++ = '%';
    for (const char *flag = "-+ #0"; *flag; flag++)
        if (below(4) == 0)
            *format++ = *flag;
    if (below(2))
        format += sprintf(format, "%u", 1 + below(30));
    if (below(4))
        format += sprintf(format, ".%u", below(10) ? below(20) : below(400));
    sprintf(format, "%s%c", length, conversions[below(strlen(conversions))]);
}

static void integers(void) {
    static const char *const lengths[] = {"hh", "h", "", "l", "ll", "z", "j"};
    char format[32];
    for (int i = 0; i < 20000 * ROUNDS; i++) {
        unsigned length = below(COUNT(lengths));
        random_directive(format, lengths[length], "diuoxX");
        long value = next();
        value >>= below(64);
        if (length < 3)
            sprintf(text, format, (int)value);
        else
            sprintf(text, format, value);
        note(text);
    }
    report("integers");
}

static void floats(int count) {
    char format[32];
    for (int i = 0; i < count * ROUNDS; i++) {
        int is_long = below(8) == 0;
        random_directive(format, is_long ? "L" : "", "aAeEfFgG");
        /* With '#', glibc drops the zeros that %g must keep when rounding reaches the next power of ten. */
        if (strchr(format, '#') && strpbrk(format, "gG"))
            *strchr(format, '#') = ' ';
        if (is_long)
            sprintf(text, format, random_long_double());
        else
            sprintf(text, format, random_double());
        note(format);
        note(text);
    }
    report("floats");
}

int main(void) {
    corners();
    printf("%#g %#.3g %#.10g %#g\n", 1.0, 100.0, 1e-7, 123456789.0);
    errors();
    destinations();
    integers();
    floats(40000);
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t i = 0; i < COUNT(modes); i++) {
        fesetround(modes[i]);
        floats(3000);
    }
}
