/* Reading and writing plain numbers. */
#include "system/linux/digits.h"

#include <ctype.h>
#include <stdint.h>

long __read_digits(const char **text, unsigned base) {
    const char *start = *text, *next = start;
    long value = 0;
    for (;; next++) {
        unsigned digit = isdigit(*next) ? *next - '0' : isxdigit(*next) ? (*next | 0x20) - 'a' + 10 : base;
        if (digit >= base)
            break;
        if ((value = value * base + digit) > UINT32_MAX)
            return -1;
    }
    *text = next;
    return next == start ? -1 : value;
}

char *__write_digits(char *to, unsigned value, unsigned base) {
    if (value >= base)
        to = __write_digits(to, value / base, base);
    *to++ = "0123456789abcdef"[value % base];
    *to = '\0';
    return to;
}
