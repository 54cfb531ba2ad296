/* Locale objects, what they say of themselves, and the wide functions that depend on them. */
#define _GNU_SOURCE
#include <ctype.h>
#include <fnmatch.h>
#include <langinfo.h>
#include <locale.h>
#include <monetary.h>
#include <nl_types.h>
#include <pthread.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

#include "../libc/seeded.h"
#include "../system/show.h"

static void *codeset(void *unused) {
    return nl_langinfo(CODESET);
}

static void objects(locale_t plain, locale_t utf8) {
    SHOW(newlocale(LC_ALL_MASK, "nowhere", 0) ? 0 : -1);
    SHOW(newlocale(1 << 20, "C", 0) ? 0 : -1);
    SHOW_TEXT(nl_langinfo_l(CODESET, newlocale(LC_TIME_MASK, "C", duplocale(utf8))));
    SHOW_TEXT(nl_langinfo_l(CODESET, newlocale(LC_TIME_MASK, "C.UTF-8", 0)));
    SHOW_TEXT(nl_langinfo_l(NL_LOCALE_NAME(LC_CTYPE), utf8));
    SHOW_TEXT(nl_langinfo_l(NL_LOCALE_NAME(LC_TIME), utf8));
    SHOW(uselocale(utf8) == LC_GLOBAL_LOCALE);
    SHOW(uselocale(0) == utf8 && MB_CUR_MAX > 1 && mblen("é", 2) == 2);
    SHOW_TEXT(setlocale(LC_ALL, NULL));
    SHOW_TEXT(nl_langinfo_l(CODESET, duplocale(LC_GLOBAL_LOCALE)));
    pthread_t thread;
    void *seen;
    pthread_create(&thread, NULL, codeset, NULL);
    pthread_join(thread, &seen);
    printf("here %s, in another thread %s\n", nl_langinfo(CODESET), (char *)seen);
    SHOW(uselocale(LC_GLOBAL_LOCALE) == utf8);
    SHOW(mblen("é", 2));
    for (int i = 0; i < 2; i++) {
        locale_t locale = i ? utf8 : plain;
        printf("%d %d %d %x %x %d %d\n", !!iswalpha_l(L'é', locale), !!iswspace_l(0x3000, locale),
               !!iswctype_l(L'É', wctype_l("upper", locale), locale), towupper_l(L'é', locale),
               towctrans_l(L'É', wctrans_l("tolower", locale), locale), !wcscasecmp_l(L"Éa", L"éA", locale),
               toupper_l('a', locale));
    }
    SHOW(strtod_l("1.5", NULL, utf8) * 2 + !strcasecmp_l("a", "A", plain) + !!isdigit_l('1', plain));
}

static void items(void) {
    static const nl_item others[] = {CODESET, RADIXCHAR, THOUSEP,   CRNCYSTR,
                                     YESEXPR, NOEXPR,    ERA_D_FMT, ALT_DIGITS};
    for (nl_item item = ABDAY_1; item <= ERA; item++)
        printf("%s|", nl_langinfo(item));
    for (size_t i = 0; i < COUNT(others); i++)
        printf("%#x %s|", others[i], nl_langinfo(others[i]));
    SHOW(catopen("/no/such/catalog", NL_CAT_LOCALE));
    SHOW_TEXT(catgets((nl_catd)-1, NL_SETD, 1, "fallback"));
}

static void money(void) {
    static const char *const formats[] = {
        "%n", "%i%%", "[%11n]", "[%-11n]", "%#5n", "%=*#5n", "%=0^#5.0n", "%(n", "[%(#5n]", "%!.4n", "[%14#5.1n]",
    };
    char text[40];
    for (size_t i = 0; i < COUNT(formats); i++)
        for (int sign = -1; sign <= 1; sign += 2)
            printf("%s: %zd '%s'\n", formats[i], strfmon(text, sizeof text, formats[i], sign * 123.456),
                   text);
    SHOW(strfmon(text, 4, "%n", 1.0));
    SHOW(strfmon(text, 5, "%Ln", 1.0L));
    SHOW(strfmon(text, 5, "%d", 1.0));
}

/* Blocks that have not changed lately, since glibc may have another version of Unicode. */
static void widths(void) {
    static const wchar_t blocks[][2] = {
        {0, 0x700}, {0x1100, 0x1200}, {0x2000, 0x2100}, {0x3000, 0x3100}, {0xd700, 0xe100}, {0xfe00, 0x10000},
        {0x1f600, 0x1f650}, {0xe0000, 0xe0200}, {0x10fff0, 0x110010},
    };
    for (size_t i = 0; i < COUNT(blocks); i++) {
        for (wchar_t c = blocks[i][0]; c < blocks[i][1]; c++)
            if (c == blocks[i][0] || wcwidth(c) != wcwidth(c - 1))
                printf("%x:%d ", c, wcwidth(c));
        putchar('\n');
    }
    printf("%d %d %d\n", wcswidth(L"a語e\u0301", 9), wcswidth(L"a語\n", 2), wcswidth(L"a\n", 2));
}

static void wide_strings(void) {
    wchar_t wide[8];
    char bytes[8] = "";
    const char *source = "aé語z", *at = source;
    const wchar_t *wide_source = L"aé語z", *wide_at = wide_source;
    mbstate_t state = {0};
    SHOW(mbsnrtowcs(NULL, &at, 6, 0, &state));
    SHOW(mbsnrtowcs(wide, &at, 3, 8, &state));
    SHOW(at - source);
    SHOW(mbsnrtowcs(wide + 2, &at, 9, 6, &state));
    SHOW(!at && wcscmp(wide, wide_source) == 0);
    SHOW(wcsnrtombs(NULL, &wide_at, 3, 0, &state));
    SHOW(wcsnrtombs(bytes, &wide_at, 2, 8, &state));
    SHOW(wide_at - wide_source);
    SHOW(wcpcpy(wide, L"abc") - wide);
    SHOW(wcpncpy(wide, L"ab", 5) - wide);
    SHOW(wmempcpy(wide, L"abc", 2) - wide);
    SHOW(wcscasecmp(L"Éa", L"éB") < 0 && wcsncasecmp(L"Éa", L"éB", 1) == 0);
}

static void patterns(void) {
    static const char *const cases[][2] = {
        {"?", "é"}, {"[à-ï]", "é"}, {"[!é]", "é"}, {"*[[:upper:]]", "aÉ"}, {"É*", "école"}, {"[[.a.][=b=]]", "b"},
        {"a*", "ab/c"}, {"a", "a/b"}, {"a", "ab/c"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        printf("%s on %s: %d %d\n", cases[i][0], cases[i][1], fnmatch(cases[i][0], cases[i][1], FNM_PATHNAME),
               fnmatch(cases[i][0], cases[i][1], FNM_PATHNAME | FNM_CASEFOLD | FNM_LEADING_DIR));
}

int main(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", 0), utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", 0);
    objects(plain, utf8);
    freelocale(plain);
    freelocale(utf8);
    items();
    money();
    SHOW(wcwidth(L'é'));
    setlocale(LC_CTYPE, "C.UTF-8");
    widths();
    wide_strings();
    patterns();
}
