/* The report of a failed assertion. It avoids printf, so that an assertion costs a program little. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "libc/format/print.h"

void __assert_fail(const char *expression, const char *file, unsigned line, const char *function) {
    char number[sizeof "4294967295"] = "";
    const char *digits = __decimal_digits(number + sizeof number - 1, line);
    const char *parts[] = {file, ":", digits, ": ", function, ": Assertion `", expression, "' failed.\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        fputs(parts[i], stderr);
    fflush(stderr);
    abort();
}
