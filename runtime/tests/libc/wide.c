/* Locales, multibyte conversion, wide strings, wide formatting and wide streams. */
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <uchar.h>
#include <wchar.h>
#include <wctype.h>

#include "seeded.h"

static const char sample[] = "a\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80z";

static void locales(void) {
    printf("%s %d %d\n", setlocale(LC_ALL, NULL), (int)MB_CUR_MAX, wctomb((char[8]){0}, 0x100));
    printf("%d %s\n", !setlocale(LC_ALL, "xx_XX"), localeconv()->decimal_point);
    puts(setlocale(LC_CTYPE, "C.UTF-8"));
    char *saved = strdup(setlocale(LC_ALL, NULL));
    setlocale(LC_ALL, "POSIX"), setlocale(LC_ALL, saved), free(saved);
    printf("%s %s\n", setlocale(LC_CTYPE, NULL), setlocale(LC_TIME, NULL));
    setenv("LC_ALL", "C.UTF-8", 1);
    puts(setlocale(LC_ALL, ""));
}

static void conversions(void) {
    char bytes[32], line[64];
    for (wchar_t c = 1; c < 0x110000; c += c < 0x900 ? 1 : 37) {
        wchar_t back = 0;
        int size = wctomb(bytes, c), used = size > 0 ? mbtowc(&back, bytes, size) : 0;
        sprintf(line, "%d %d %x %.*s", size, used, (unsigned)back, size > 0 ? size : 0, bytes), note(line);
    }
    report("code points");
    static const char *const invalid[] = {"\x80", "\xc0\x80", "\xe0\x80\x80", "\xed\xa0\x80", "\xc3z", "\xff"};
    for (size_t i = 0; i < COUNT(invalid); i++)
        printf("%d ", (int)mbstowcs(NULL, invalid[i], 0));
    mbstate_t state = {0};
    for (const char *at = sample; *at; at++)
        printf("%d ", (int)mbrlen(at, 1, &state));
    mbstate_t back_state = {0};
    for (const char *at = sample; *at;) {
        char16_t unit;
        int used = mbrtoc16(&unit, at, 4, &state);
        printf("%d:%x:%d ", used, unit, (int)c16rtomb(bytes, unit, &back_state));
        at += used > 0 ? used : 0;
    }
    wchar_t wide[8];
    const wchar_t *rest = wide;
    printf("%zu\n", mbstowcs(wide, sample, COUNT(wide)));
    size_t size = wcsrtombs(bytes, &rest, 5, &state);
    printf("%zu %d %zu [%8ls] [%.5ls] [%lc]\n", size, (int)(rest - wide), wcstombs(NULL, wide, 0), wide, wide,
           0xe9);
}

static void classes(void) {
    static const char *const names[] = {
        "alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper",
    };
    const wchar_t *samples = L"a Z5;\t\x85\xa0\xc9\xd7\xdf\xe9\xff\x141\x3a9\x3c2\x44f\x2003\x2028\x20ac\x4e2d";
    for (const wchar_t *c = samples; *c; c++) {
        for (size_t i = 0; i < COUNT(names); i++)
            putchar(iswctype(*c, wctype(names[i])) ? '1' : '0');
        printf(" %x %x\n", towlower(*c), towctrans(*c, wctrans("toupper")));
    }
    /* Blocks that versions of Unicode agree on. */
    static const wint_t blocks[][2] = {
        {0, 0x17f}, {0x1c4, 0x24f}, {0x370, 0x58f}, {0x660, 0x66f}, {0x900, 0x97f},
        {0x1e00, 0x206f}, {0x2100, 0x218b}, {0x2460, 0x24ff}, {0x3000, 0x30ff}, {0xd7a0, 0xe010},
        {0xff00, 0xffff}, {0x10400, 0x104ff}, {0x1e900, 0x1e95f}, {0x10fff0, 0x110010},
    };
    for (size_t block = 0; block < COUNT(blocks); block++) {
        for (wint_t c = blocks[block][0]; c <= blocks[block][1]; c++) {
            char line[64], *end = line + sprintf(line, "%x %x %x ", c, towlower(c), towupper(c));
            for (size_t i = 0; i < COUNT(names); i++)
                end = stpcpy(end, iswctype(c, wctype(names[i])) ? "1" : "0");
            note(line);
        }
    }
    report("classes");
}

static void strings(void) {
    wchar_t text[32], *rest;
    wcsncat(wcscat(wcscpy(text, L"one,"), L",two;"), L"threefold", 5);
    printf("%ls %zu %ls %ls %ls %zu %zu\n", text, wcslen(text), wcschr(text, ','), wcsrchr(text, 't'),
           wcsstr(text, L"o;"), wcsspn(text, L"neo"), wcscspn(text, L";"));
    printf("%d %d %d\n", wcscmp(text, L"one") > 0, wcsncmp(text, L"one", 3), wmemcmp(text, L"oz", 2) < 0);
    for (wchar_t *word = wcstok(text, L",;", &rest); word; word = wcstok(NULL, L",;", &rest))
        printf("[%ls]", word);
    long value = wcstol(L" -0x1f\x130", &rest, 0);
    printf(" %ld %x\n", value, (unsigned)*rest);
}

static void formatting(void) {
    wchar_t text[64], word[8];
    int count, result = swprintf(text, COUNT(text), L"\x20ac%5.3s|%-4ls|%c%lc%n %05.1f", sample, L"\xe9", 'x',
                                 0x3a9, &count, 2.25);
    printf("%d %d %ls %d\n", result, count, text, swprintf(word, 3, L"%d", 123));
    char narrow[16];
    result = swscanf(L"\x20ac 12 \xe9t\xe9 \x3b1\x3b2!", L"\x20ac%d%s %l[\x3b1-\x3c9]", &count, narrow, word);
    printf("%d %d %s %ls\n", result, count, narrow, word);
    sscanf(sample, "%3ls", word), printf("%ls\n", word);

    FILE *file = fopen("wide", "w+");
    printf("%d ", fwide(file, 0));
    fputwc(0x20ac, file), fputws(L"\xe9\n", file), fwprintf(file, L"%d %ls", 5, L"\x1f600");
    rewind(file);
    printf("%d %x ", fwide(file, -1) > 0, ungetwc(fgetwc(file), file));
    printf("%ls", fgetws(text, COUNT(text), file));
    result = fwscanf(file, L"%d %ls", &count, word);
    printf("%d %d %ls %d\n", result, count, word, fgetwc(file) == WEOF);
    printf("%d\n", fwide(stdout, 1));
}

int main(void) {
    locales();
    conversions();
    classes();
    strings();
    formatting();
}
