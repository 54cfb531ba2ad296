/* The messages of <err.h>. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void report(const char *cause, const char *format, va_list arguments) {
    flockfile(stderr);
    fprintf(stderr, "%s: ", getprogname());
    if (format)
        vfprintf(stderr, format, arguments);
    fprintf(stderr, "%s%s\n", format && *cause ? ": " : "", cause);
    funlockfile(stderr);
}

void vwarn(const char *format, va_list arguments) {
    report(strerror(errno), format, arguments);
}

void vwarnx(const char *format, va_list arguments) {
    report("", format, arguments);
}

void verr(int status, const char *format, va_list arguments) {
    vwarn(format, arguments);
    exit(status);
}

void verrx(int status, const char *format, va_list arguments) {
    vwarnx(format, arguments);
    exit(status);
}

void warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vwarn(format, arguments);
    va_end(arguments);
}

void warnx(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
}

void err(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    verr(status, format, arguments);
}

void errx(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    verrx(status, format, arguments);
}
