/* strverscmp. Runs of digits compare as numbers, and one with leading zeros as a fraction, so that the order
   is 000, 00, 01, 010, 09, 0, 1, 9, 10. */
#define _GNU_SOURCE
#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static size_t count_digits(const char *text) {
    return strspn(text, "0123456789");
}

int strverscmp(const char *left, const char *right) {
    size_t at = 0, run = 0; /* the first difference, and the start of the shared digits before it */
    for (; left[at] == right[at]; at++) {
        if (!left[at])
            return 0;
        if (!isdigit(left[at]))
            run = at + 1;
    }
    int by_bytes = (unsigned char)left[at] - (unsigned char)right[at];
    if (!isdigit(left[run]) || !isdigit(right[run]))
        return by_bytes;
    size_t left_digits = count_digits(left + at), right_digits = count_digits(right + at);
    if (left[run] != '0' && right[run] != '0')
        return left_digits == right_digits ? by_bytes : left_digits < right_digits ? -1 : 1;
    bool only_zeros_so_far = strspn(left + run, "0") >= at - run;
    if (only_zeros_so_far && (left_digits == 0) != (right_digits == 0))
        return left_digits == 0 ? 1 : -1;
    return by_bytes;
}
