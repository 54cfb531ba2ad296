/* strtod and its kin: syntax, range errors, halfway cases and round trips. */
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <wchar.h>

#include "seeded.h"

static char text[20000], line[200];

static const char *describe(const char *number) {
    char *end;
    errno = 0;
    float single = strtof(number, NULL);
    int single_error = errno;
    errno = 0;
    double value = strtod(number, &end);
    int error = errno;
    errno = 0;
    long double extended = strtold(number, NULL);
    sprintf(line, "%a %d %a %d %La %d +%d", single, single_error, value, error, extended, errno,
            (int)(end - number));
    return line;
}

static void show_bits(const void *number, size_t size) {
    while (size > 0)
        printf("%02x", ((const unsigned char *)number)[--size]);
    putchar(' ');
}

static void payloads(void) {
    static const char *const tags[] = {"", "1954", "017", "0xffffffffffffffff", "12a", "0x", "1 ", "-1"};
    enum { LONG_DOUBLE_BYTES = LDBL_MANT_DIG == 64 ? 10 : 16 };
    for (size_t i = 0; i < COUNT(tags); i++) {
        char text[32];
        sprintf(text, "-nan(%s)", tags[i]);
        show_bits((float[]){nanf(tags[i]), strtof(text, NULL)}, 2 * sizeof(float));
        show_bits((double[]){nan(tags[i]), strtod(text, NULL)}, 2 * sizeof(double));
        show_bits(&(long double){nanl(tags[i])}, LONG_DOUBLE_BYTES);
        show_bits(&(long double){strtold(text, NULL)}, LONG_DOUBLE_BYTES);
        puts(text);
    }
}

static void corners(void) {
    static const char *const numbers[] = {
        "", " ", "-", ".", "-.e1", "1.", ".5", " \t+1e", "1e+", "1e-2x", "1.2.3", "-0", "0e999999999999999999999",
        "0x", "0x.", "0x.8", "0X1P", "0x1p-1074", "0x1p-1075", "0x1.0000000000001p-1075", "0x1p99999999999",
        "0x1.fffffffffffff8p1023", "0x1.00000000000008000000000000000000001p0", "in", "INF", "-infinit",
        "Infinity", "nan", "-NAN()", "nan(a_b)", "nan(", "1e23", "9007199254740993", "1e308", "1e309",
        "1.7976931348623158e308", "1.7976931348623159e308", "2.2250738585072011e-308",
        "2.2250738585072012e-308", "2.2250738585072013e-308", "2.4703282292062327e-324",
        "2.4703282292062328e-324", "3.4028235e38", "3.4028236e38", "7e-46", "7.1e-46", "1e4932", "2e4932",
        "2e-4951", "1e-4951", "1e-99999", "1e99999",
    };
    for (size_t i = 0; i < COUNT(numbers); i++)
        printf("[%s] %s\n", numbers[i], describe(numbers[i]));
    sprintf(text, "0.%015000de15000", 1), puts(describe(text));
    sprintf(text, "1%015000de-15000", 1), puts(describe(text));
    memset(text, '9', 19000), strcpy(text + 19000, "e-23940"), puts(describe(text));
    sprintf(text, "%.17000Lf1", 3 * LDBL_TRUE_MIN), puts(describe(text));
    const wchar_t *wide = L" -1.5e3\x130";
    wchar_t *end;
    double value = wcstod(wide, &end);
    printf("%g %d %g %Lg\n", value, (int)(end - wide), wcstof(L"0x10", NULL), wcstold(L"inf", NULL));
}

static void random_digits(int count) {
    for (int i = 0; i < count * ROUNDS; i++) {
        int length = 1 + (below(20) ? below(22) : below(900)), point = below(length + 1), hex = below(8) == 0;
        char *at = text + sprintf(text, "%s%s", hex ? "-" : "", hex ? "0x" : "");
        for (int place = 0; place < length; place++) {
            if (place == point)
                *at++ = '.';
            *at++ = "0123456789abcdef"[below(hex ? 16 : 10)];
        }
        int range = below(2) ? 25 : below(20) ? 350 : 5000;
        sprintf(at, "%c%d", hex ? 'p' : 'e', (int)below(2 * range) - range);
        note(describe(text));
    }
    report("random digits");
}

/* The point between two doubles exactly, and the nearest text above it. */
static void halfway(void) {
    for (int i = 0; i < 2000 * ROUNDS; i++) {
        uint64_t bits = next() >> (below(10) ? 2 : 12), following = bits + 1;
        double low, high;
        memcpy(&low, &bits, sizeof low);
        memcpy(&high, &following, sizeof high);
        sprintf(text, "%.800Le", ((long double)low + high) / 2);
        sprintf(line, "%a", strtod(text, NULL)), note(line);
        text[801] = '1';
        if (strtod(text, NULL) != high)
            printf("%s is not rounded up\n", text);
    }
    report("halfway");
}

static void round_trips(void) {
    int failures = 0;
    for (int i = 0; i < 20000 * ROUNDS; i++) {
        double value = random_double();
        sprintf(text, "%.17g", value);
        failures += value == value && atof(text) != value;
        float single = value;
        sprintf(text, "%.9g", single);
        failures += single == single && strtof(text, NULL) != single;
        if (i % 16 == 0) {
            long double extended = random_long_double();
            sprintf(text, "%.*Lg", LDBL_DECIMAL_DIG, extended);
            failures += strtold(text, NULL) != extended;
        }
    }
    printf("%d round trips failed\n", failures);
}

int main(void) {
    payloads();
    corners();
    random_digits(20000);
    halfway();
    round_trips();
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t i = 0; i < COUNT(modes); i++) {
        fesetround(modes[i]);
        random_digits(2000);
    }
}
