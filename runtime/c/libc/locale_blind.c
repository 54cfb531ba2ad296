/* The _l functions whose answer is the same in every locale. */
#define _GNU_SOURCE
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <wchar.h>

#define OF_CHARACTER(name) \
    int name##_l(int c, locale_t locale) { \
        return name(c); \
    }
OF_CHARACTER(isalnum)
OF_CHARACTER(isalpha)
OF_CHARACTER(isblank)
OF_CHARACTER(iscntrl)
OF_CHARACTER(isdigit)
OF_CHARACTER(isgraph)
OF_CHARACTER(islower)
OF_CHARACTER(isprint)
OF_CHARACTER(ispunct)
OF_CHARACTER(isspace)
OF_CHARACTER(isupper)
OF_CHARACTER(isxdigit)
OF_CHARACTER(tolower)
OF_CHARACTER(toupper)

int strcasecmp_l(const char *left, const char *right, locale_t locale) {
    return strcasecmp(left, right);
}

int strncasecmp_l(const char *left, const char *right, size_t limit, locale_t locale) {
    return strncasecmp(left, right, limit);
}

int strcoll_l(const char *left, const char *right, locale_t locale) {
    return strcoll(left, right);
}

size_t strxfrm_l(char *target, const char *source, size_t size, locale_t locale) {
    return strxfrm(target, source, size);
}

char *strerror_l(int error, locale_t locale) {
    return strerror(error);
}

int wcscoll_l(const wchar_t *left, const wchar_t *right, locale_t locale) {
    return wcscoll(left, right);
}

size_t wcsxfrm_l(wchar_t *target, const wchar_t *source, size_t size, locale_t locale) {
    return wcsxfrm(target, source, size);
}

float strtof_l(const char *text, char **end, locale_t locale) {
    return strtof(text, end);
}

double strtod_l(const char *text, char **end, locale_t locale) {
    return strtod(text, end);
}

long double strtold_l(const char *text, char **end, locale_t locale) {
    return strtold(text, end);
}

size_t strftime_l(char *buffer, size_t size, const char *format, const struct tm *tm, locale_t locale) {
    return strftime(buffer, size, format, tm);
}
