/* Wide character classes and case mapping.

   In "C" only ASCII has classes. "C.UTF-8" does without Unicode's tables: spaces and controls are exact,
   case covers the regular parts of the Latin, Greek, Cyrillic and Armenian alphabets, and every other
   character is a letter unless its block is one of punctuation or symbols. */
#include <ctype.h>
#include <string.h>
#include <wctype.h>

#include "libc/wide/encoding.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct range {
    unsigned first, last;
};

/* The spaces that forbid a line break do not count. */
static const struct range blanks[] = {
    {0x1680, 0x1680}, {0x2000, 0x2006}, {0x2008, 0x200a}, {0x205f, 0x205f}, {0x3000, 0x3000},
};
enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029, CONTROLS_END = 0xa0 };
static const struct range not_characters[] = {{0xd800, 0xdfff}, {0xfffe, 0xffff}, {0x110000, WEOF}};
static const struct range symbols[] = {
    {0xa0, 0xa9},     {0xab, 0xb4},     {0xb6, 0xb9},     {0xbb, 0xbf},       {0xd7, 0xd7},
    {0xf7, 0xf7},     {0x300, 0x36f},   {0x2000, 0x2bff}, {0x2e00, 0x3004},   {0x3008, 0x3020},
    {0xe000, 0xf8ff}, {0xfe00, 0xfe6f}, {0xff01, 0xff0f}, {0x1f000, 0x1faff},
};

/* Every `step`th character from `first` to `last` is a capital, with its small letter `distance` away. */
static const struct capitals {
    unsigned short first, last, step;
    short distance;
} capitals[] = {
    {0xc0, 0xd6, 1, 32},    {0xd8, 0xde, 1, 32},     {0x100, 0x12e, 2, 1},   {0x132, 0x136, 2, 1},
    {0x139, 0x147, 2, 1},   {0x14a, 0x176, 2, 1},    {0x178, 0x178, 1, -121}, {0x179, 0x17d, 2, 1},
    {0x1cd, 0x1db, 2, 1},   {0x1de, 0x1ee, 2, 1},    {0x1f8, 0x21e, 2, 1},   {0x386, 0x386, 1, 38},
    {0x388, 0x38a, 1, 37},  {0x38c, 0x38c, 1, 64},   {0x38e, 0x38f, 1, 63},  {0x391, 0x3a1, 1, 32},
    {0x3a3, 0x3ab, 1, 32},  {0x400, 0x40f, 1, 80},   {0x410, 0x42f, 1, 32},  {0x460, 0x480, 2, 1},
    {0x48a, 0x4be, 2, 1},   {0x4d0, 0x52e, 2, 1},    {0x531, 0x556, 1, 48},  {0x1e00, 0x1e94, 2, 1},
    {0x1ea0, 0x1efe, 2, 1}, {0xff21, 0xff3a, 1, 32},
};
enum { SHARP_S = 0xdf, FINAL_SIGMA = 0x3c2, CAPITAL_SIGMA = 0x3a3 };

static bool is_ascii(wint_t c) {
    return c < ASCII_END;
}

static bool within(const struct range *ranges, size_t count, wint_t c) {
    for (size_t i = 0; i < count; i++)
        if (ranges[i].first <= c && c <= ranges[i].last)
            return true;
    return false;
}

static bool is_capital_of(const struct capitals *run, wint_t c) {
    return run->first <= c && c <= run->last && (c - run->first) % run->step == 0;
}

wint_t towlower(wint_t c) {
    if (is_ascii(c))
        return tolower(c);
    for (size_t i = 0; i < COUNT(capitals) && __locale_is_utf8(); i++)
        if (is_capital_of(&capitals[i], c))
            return c + capitals[i].distance;
    return c;
}

wint_t towupper(wint_t c) {
    if (is_ascii(c))
        return toupper(c);
    for (size_t i = 0; i < COUNT(capitals) && __locale_is_utf8(); i++)
        if (is_capital_of(&capitals[i], c - capitals[i].distance))
            return c - capitals[i].distance;
    return c == FINAL_SIGMA && __locale_is_utf8() ? CAPITAL_SIGMA : c;
}

int iswupper(wint_t c) {
    return towlower(c) != c;
}

int iswlower(wint_t c) {
    return towupper(c) != c || (c == SHARP_S && __locale_is_utf8());
}

static bool is_separator(wint_t c) {
    return __locale_is_utf8() && (c == LINE_SEPARATOR || c == PARAGRAPH_SEPARATOR);
}

int iswblank(wint_t c) {
    return is_ascii(c) ? isblank(c) : __locale_is_utf8() && within(blanks, COUNT(blanks), c);
}

int iswspace(wint_t c) {
    return is_ascii(c) ? isspace(c) : iswblank(c) || is_separator(c);
}

int iswcntrl(wint_t c) {
    return is_ascii(c) ? iscntrl(c) : (__locale_is_utf8() && c < CONTROLS_END) || is_separator(c);
}

int iswprint(wint_t c) {
    return !iswcntrl(c) &&
           (is_ascii(c) || (__locale_is_utf8() && !within(not_characters, COUNT(not_characters), c)));
}

int iswgraph(wint_t c) {
    return iswprint(c) && !iswspace(c);
}

int iswalpha(wint_t c) {
    return is_ascii(c) ? isalpha(c) : iswgraph(c) && !within(symbols, COUNT(symbols), c);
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
