/* Prints an expression beside its value, so that a difference from the reference names its cause. */
#pragma once
#include <errno.h>
#include <stdio.h>
#include <string.h>

static inline long show(const char *expression, long value) {
    if (value == -1)
        printf("%s fails: %s\n", expression, strerror(errno));
    else
        printf("%s = %ld\n", expression, value);
    fflush(stdout);
    return value;
}

#define SHOW(...) show(#__VA_ARGS__, (errno = 0, (long)(__VA_ARGS__)))
#define SHOW_TEXT(...) (printf("%s = \"%s\"\n", #__VA_ARGS__, (__VA_ARGS__)), fflush(stdout))
