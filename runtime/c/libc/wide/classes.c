/* Wide character classes and case mapping. In "C" only ASCII has classes, and "C.UTF-8" has Unicode's. */
#include <ctype.h>
#include <string.h>
#include <wctype.h>

#include "libc/wide/encoding.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A set is the sorted places where membership changes, starting with the first member. */
#define IS_IN(set, c) (__locale_is_utf8() && is_in(set, COUNT(set), c))
#define MAPPED_BY(runs, c) (__locale_is_utf8() ? mapped_by(runs, COUNT(runs), c) : (c))

/* Every `step`th character from `first` to `first + span` has its other case `distance` away. */
struct case_run {
    unsigned first;
    unsigned short span, step;
    int distance;
};

/* Its lone letters are those that lack the other case. */
#include "libc/wide/unicode.h"

/* The spaces that forbid a line break do not count. */
static const unsigned blanks[] = {
    0x1680, 0x1681, 0x2000, 0x2007, 0x2008, 0x200b, 0x205f, 0x2060, 0x3000, 0x3001,
};
enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029, CONTROLS_END = 0xa0 };

static bool is_ascii(wint_t c) {
    return c < ASCII_END;
}

/* How many rows of a sorted table start with a character up to `c`. */
static size_t count_through(const void *table, size_t count, size_t row_size, wint_t c) {
    size_t passed = 0;
    while (passed < count) {
        size_t middle = (passed + count) / 2;
        if (*(const unsigned *)((const char *)table + middle * row_size) <= c)
            passed = middle + 1;
        else
            count = middle;
    }
    return passed;
}

static bool is_in(const unsigned *set, size_t count, wint_t c) {
    return count_through(set, count, sizeof *set, c) % 2;
}

/* The first run is ASCII's, so one starts before `c`. */
static wint_t mapped_by(const struct case_run *runs, size_t count, wint_t c) {
    const struct case_run *run = &runs[count_through(runs, count, sizeof *runs, c) - 1];
    return c - run->first <= run->span && (c - run->first) % run->step == 0 ? c + run->distance : c;
}

wint_t towlower(wint_t c) {
    return is_ascii(c) ? tolower(c) : MAPPED_BY(to_lower, c);
}

wint_t towupper(wint_t c) {
    return is_ascii(c) ? toupper(c) : MAPPED_BY(to_upper, c);
}

int iswupper(wint_t c) {
    return is_ascii(c) ? isupper(c) : towlower(c) != c || IS_IN(lone_capitals, c);
}

int iswlower(wint_t c) {
    return is_ascii(c) ? islower(c) : towupper(c) != c || IS_IN(lone_small_letters, c);
}

static bool is_separator(wint_t c) {
    return __locale_is_utf8() && (c == LINE_SEPARATOR || c == PARAGRAPH_SEPARATOR);
}

int iswblank(wint_t c) {
    return is_ascii(c) ? isblank(c) : IS_IN(blanks, c);
}

int iswspace(wint_t c) {
    return is_ascii(c) ? isspace(c) : iswblank(c) || is_separator(c);
}

int iswcntrl(wint_t c) {
    return is_ascii(c) ? iscntrl(c) : (__locale_is_utf8() && c < CONTROLS_END) || is_separator(c);
}

int iswprint(wint_t c) {
    return is_ascii(c) ? isprint(c) : IS_IN(printable, c);
}

int iswgraph(wint_t c) {
    return iswprint(c) && !iswspace(c);
}

int iswalpha(wint_t c) {
    return is_ascii(c) ? isalpha(c) : IS_IN(letters, c);
}

int iswdigit(wint_t c) {
    return is_ascii(c) && isdigit(c);
}

int iswxdigit(wint_t c) {
    return is_ascii(c) && isxdigit(c);
}

int iswalnum(wint_t c) {
    return iswdigit(c) || iswalpha(c);
}

int iswpunct(wint_t c) {
    return iswgraph(c) && !iswalnum(c);
}

static const struct {
    char name[sizeof "xdigit"];
    int (*test)(wint_t);
} classes[] = {
    {"alnum", iswalnum}, {"alpha", iswalpha}, {"blank", iswblank}, {"cntrl", iswcntrl},
    {"digit", iswdigit}, {"graph", iswgraph}, {"lower", iswlower}, {"print", iswprint},
    {"punct", iswpunct}, {"space", iswspace}, {"upper", iswupper}, {"xdigit", iswxdigit},
};

wctype_t wctype(const char *name) {
    for (size_t i = 0; i < COUNT(classes); i++)
        if (strcmp(name, classes[i].name) == 0)
            return i + 1;
    return 0;
}

int iswctype(wint_t c, wctype_t class) {
    return class - 1 < COUNT(classes) && classes[class - 1].test(c);
}

enum { TO_LOWER = 1, TO_UPPER };

wctrans_t wctrans(const char *name) {
    return strcmp(name, "tolower") == 0 ? TO_LOWER : strcmp(name, "toupper") == 0 ? TO_UPPER : 0;
}

wint_t towctrans(wint_t c, wctrans_t mapping) {
    return mapping == TO_LOWER ? towlower(c) : mapping == TO_UPPER ? towupper(c) : c;
}
