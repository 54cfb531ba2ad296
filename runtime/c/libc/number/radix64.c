/* a64l and l64a: 32 bits as up to six digits, the lowest first. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 6, MOST_DIGITS = 6 };

static const char digits[] = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

long a64l(const char *text) {
    uint32_t value = 0;
    const char *digit;
    for (int i = 0; i < MOST_DIGITS && text[i] && (digit = strchr(digits, text[i])); i++)
        value |= (uint32_t)(digit - digits) << i * DIGIT_BITS;
    return (int32_t)value;
}

char *l64a(long value) {
    static char text[MOST_DIGITS + 1];
    char *end = text;
    for (uint32_t rest = value; rest; rest >>= DIGIT_BITS)
        *end++ = digits[rest % (1 << DIGIT_BITS)];
    *end = '\0';
    return text;
}
