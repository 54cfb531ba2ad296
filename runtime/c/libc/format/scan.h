/* The scanner behind every scanf, narrow and wide. */
#pragma once
#include <stdarg.h>
#include <stdio.h>

#include "libc/number/text.h"

/* Where characters come from. They are wide if the format is. */
struct source {
    int (*get)(struct source *source); /* EOF at the end */
    void (*unget)(struct source *source, int c); /* null if nothing reads on afterwards */
    FILE *stream;
    struct text text;
};

int __scan(struct source *source, struct text format, va_list arguments);
