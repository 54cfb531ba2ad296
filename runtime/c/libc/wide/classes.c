/* Wide character classes, widths and case mapping. In "C" only ASCII has them, and "C.UTF-8" has
   Unicode's. */
#include <ctype.h>
#include <string.h>
#include <wctype.h>

#include "libc/wide/encoding.h"
#include "libc/wide/unicode.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A table leads from a character's page to its row, and from there to a byte. Equal pages and rows are
   shared. */
#define ROW_OF(table, c) table##_rows[table##_pages[(c) / PAGE_LENGTH]][(c) % PAGE_LENGTH / ROW_LENGTH]
#define LOOK_UP(table, c) table##_bytes[ROW_OF(table, c)][(c) % ROW_LENGTH]
#define MAPPED_BY(table, c) \
    ((c) / PAGE_LENGTH < COUNT(table##_pages) ? (c) + table##_distances[LOOK_UP(table, c)] : (c))

enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029, CONTROLS_END = 0xa0 };

/* These are true of a character that the locale has. */
#define IS_KNOWN(c) (__locale_is_utf8() ? (c) < UNICODE_END : (c) < ASCII_END)
#define IS_KNOWN_IN(locale, c) ((c) < (uses_utf8(categories_of(locale)) ? UNICODE_END : ASCII_END))

static inline int properties_of(wint_t c) {
    return LOOK_UP(properties, c);
}

/* The spaces that forbid a line break do not count. */
static bool is_wide_blank(wint_t c) {
    return c == 0x1680 || (c >= 0x2000 && c <= 0x200a && c != 0x2007) || c == 0x205f || c == 0x3000;
}

static bool is_separator(wint_t c) {
    return c == LINE_SEPARATOR || c == PARAGRAPH_SEPARATOR;
}

#define CLASSES(X) \
    X(alnum, properties_of(c) & (LETTER | DIGIT)) \
    X(alpha, properties_of(c) & LETTER) \
    X(blank, isblank(c) || is_wide_blank(c)) \
    X(cntrl, c < ' ' || (c > '~' && c < CONTROLS_END) || is_separator(c)) \
    X(digit, isdigit(c)) \
    X(graph, properties_of(c) & (LETTER | DIGIT | PUNCTUATION)) \
    X(lower, properties_of(c) & SMALL) \
    X(print, properties_of(c) & WIDTH_PLUS_ONE) \
    X(punct, properties_of(c) & PUNCTUATION) \
    X(space, isspace(c) || is_wide_blank(c) || is_separator(c)) \
    X(upper, properties_of(c) & CAPITAL) \
    X(xdigit, isxdigit(c))

#define NUMBER_OF_CLASS(name, test) CLASS_##name,
enum { NO_CLASS, CLASSES(NUMBER_OF_CLASS) };

#define DEFINE_CLASS(name, test) \
    static inline bool is_##name(wint_t c) { \
        return test; \
    } \
    int isw##name(wint_t c) { \
        return IS_KNOWN(c) && is_##name(c); \
    } \
    int isw##name##_l(wint_t c, locale_t locale) { \
        return iswctype_l(c, CLASS_##name, locale); \
    }
CLASSES(DEFINE_CLASS)

#define NAME_OF_CLASS(name, test) #name,
#define TEST_OF_CLASS(name, test) is_##name,
static const char class_names[][sizeof "xdigit"] = {CLASSES(NAME_OF_CLASS)};
static bool (*const class_tests[])(wint_t) = {CLASSES(TEST_OF_CLASS)};

wctype_t wctype(const char *name) {
    for (size_t i = 0; i < COUNT(class_names); i++)
        if (strcmp(name, class_names[i]) == 0)
            return i + 1;
    return NO_CLASS;
}

wctype_t wctype_l(const char *name, locale_t locale) {
    return wctype(name);
}

static inline bool is_of_class(wint_t c, wctype_t class) {
    return class - 1 < COUNT(class_tests) && class_tests[class - 1](c);
}

int iswctype(wint_t c, wctype_t class) {
    return IS_KNOWN(c) && is_of_class(c, class);
}

__attribute__((noinline)) int iswctype_l(wint_t c, wctype_t class, locale_t locale) {
    return IS_KNOWN_IN(locale, c) && is_of_class(c, class);
}

int wcwidth(wchar_t c) {
    if (!IS_KNOWN((wint_t)c))
        return -1;
    return c == L'\0' ? 0 : (properties_of(c) & WIDTH_PLUS_ONE) - 1;
}

int wcswidth(const wchar_t *text, size_t limit) {
    int total = 0;
    for (size_t i = 0; i < limit && text[i]; i++) {
        int width = wcwidth(text[i]);
        if (width < 0)
            return -1;
        total += width;
    }
    return total;
}

wint_t towlower(wint_t c) {
    return IS_KNOWN(c) ? MAPPED_BY(to_lower, c) : c;
}

wint_t towupper(wint_t c) {
    return IS_KNOWN(c) ? MAPPED_BY(to_upper, c) : c;
}

wint_t towlower_l(wint_t c, locale_t locale) {
    return IS_KNOWN_IN(locale, c) ? MAPPED_BY(to_lower, c) : c;
}

wint_t towupper_l(wint_t c, locale_t locale) {
    return IS_KNOWN_IN(locale, c) ? MAPPED_BY(to_upper, c) : c;
}

enum { TO_LOWER = 1, TO_UPPER };

wctrans_t wctrans(const char *name) {
    return strcmp(name, "tolower") == 0 ? TO_LOWER : strcmp(name, "toupper") == 0 ? TO_UPPER : 0;
}

wctrans_t wctrans_l(const char *name, locale_t locale) {
    return wctrans(name);
}

__attribute__((noinline)) wint_t towctrans_l(wint_t c, wctrans_t mapping, locale_t locale) {
    return mapping == TO_LOWER ? towlower_l(c, locale) : mapping == TO_UPPER ? towupper_l(c, locale) : c;
}

wint_t towctrans(wint_t c, wctrans_t mapping) {
    return towctrans_l(c, mapping, current_locale());
}
