/* Regular expressions, iconv and the wide classes, on lines of seeded words. Times are for a line or a
   character. */
#define _GNU_SOURCE
#include <iconv.h>
#include <locale.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "measure.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { LINES = 400, LINE_SIZE = 256, WORDS_PER_LINE = 12, MOST_GROUPS = 4 };

static const char *const english[] = {
    "the", "of", "and", "to", "a", "in", "that", "is", "was", "for", "compiler", "reading", "linking", "object",
    "section", "value", "register", "Linux", "Error:", "size=42", "10.0.12.7", "main.c", "user@example.org", "(x)",
};
static const char *const western[] = {
    "le", "de", "und", "été", "größer", "niño", "Über", "compilateur", "français", "città", "objet", "à", "1789",
};
static const char *const eastern[] = {
    "и", "не", "что", "компилятор", "значение", "Россия", "объект", "και", "λόγος", "日本語", "翻訳する", "漢字", "한국어",
    "42", "main.c", "😀",
};

static char lines[LINES][LINE_SIZE], text[LINES * LINE_SIZE];
static wchar_t wide_text[LINES * LINE_SIZE];
static size_t wide_length;
static volatile size_t sink;

static void make_lines(const char *const *words, size_t count) {
    uint64_t seed = 1;
    char *end = text;
    for (int i = 0; i < LINES; i++) {
        char *at = lines[i];
        for (int j = 0; j < WORDS_PER_LINE; j++)
            at = stpcpy(stpcpy(at, j ? " " : ""), words[below(&seed, count)]);
        end = stpcpy(stpcpy(end, lines[i]), "\n");
    }
    wide_length = mbstowcs(wide_text, text, COUNT(wide_text));
}

static const struct search {
    const char *name, *pattern;
    int flags;
    size_t groups;
} english_searches[] = {
    {"absent word", "quartz"},
    {"absent words", "quartz|zinc|jade"},
    {"word", "register value"},
    {"either case", "linux error", REG_ICASE},
    {"anchored", "^Error: .*main"},
    {"alternatives", "(object|section|symbol|value) (of|in) (a|the)"},
    {"suffix", "[a-z]+ing$"},
    {"whole word", "\\<is\\>", 0, 1},
    {"located", "[0-9]+(\\.[0-9]+){3}", 0, 1},
    {"groups", "([a-z]+)@([a-z]+)\\.([a-z]+)", 0, 4},
    {"long groups", "^(.*) ([a-z]+)=([0-9]+)", 0, 4},
    {"repeated group", "^([^ ]+ )*(.*)$", 0, 3},
    {"reference", "\\<([a-z]+) \\1\\>", 0, 2},
}, eastern_searches[] = {
    {"UTF-8 absent word", "quartz"},
    {"UTF-8 rare word", "ωμέγα"},
    {"UTF-8 word", "значение объект"},
    {"UTF-8 either case", "россия не", REG_ICASE},
    {"UTF-8 classes", "[[:upper:]][[:alpha:]]+ [0-9]", 0, 1},
    {"UTF-8 groups", "(\\w+) (.)(.)語", 0, 4},
};

static const struct search *search;
static regex_t regex;

static void match_lines(long steps) {
    regmatch_t groups[MOST_GROUPS];
    for (long i = 0; i < steps; i++)
        sink = regexec(&regex, lines[i % LINES], search->groups, groups, 0);
}

static void compile_and_match_once(long steps) {
    for (long i = 0; i < steps; i++) {
        search = &english_searches[i % COUNT(english_searches)];
        regcomp(&regex, search->pattern, REG_EXTENDED | search->flags);
        match_lines(1);
        regfree(&regex);
    }
}

static void measure_searches(const struct search *searches, size_t count) {
    for (search = searches; search < searches + count; search++) {
        char name[64];
        snprintf(name, sizeof name, "regex %s", search->name);
        if (regcomp(&regex, search->pattern, REG_EXTENDED | search->flags) != 0)
            abort();
        measure(name, match_lines, LINES);
        regfree(&regex);
    }
}

static iconv_t converter;
static char source[sizeof wide_text], target[sizeof wide_text];
static size_t source_size;

static size_t convert(iconv_t with, char *in, size_t size, char *out) {
    size_t room = sizeof target;
    if (iconv(with, &in, &size, &out, &room) != 0)
        abort();
    return sizeof target - room;
}

static void convert_source(long steps) {
    sink = convert(converter, source, source_size, target);
}

static void measure_conversion(const char *from, const char *to, const char *language) {
    char name[64];
    snprintf(name, sizeof name, "iconv %s %s>%s", language, from, to);
    converter = iconv_open(from, "UTF-8");
    source_size = convert(converter, text, strlen(text), source);
    iconv_close(converter);
    converter = iconv_open(to, from);
    measure(name, convert_source, wide_length);
    iconv_close(converter);
}

#define WIDE_FUNCTIONS(X) X(iswalpha) X(iswspace) X(iswprint) X(iswupper) X(towupper) X(towlower) X(wcwidth)

/* Calls go through a volatile pointer, so that no compiler expands or moves them. */
#define DEFINE_WORK(name) \
    static void run_##name(long steps) { \
        __typeof__(name) *volatile function = name; \
        for (long i = 0; i < steps; i++) \
            sink = function(wide_text[i]); \
    }
WIDE_FUNCTIONS(DEFINE_WORK)

static void run_mbrtowc(long steps) {
    mbstate_t state = {0};
    for (const char *at = text; *at;)
        at += mbrtowc(&(wchar_t){0}, at, MB_CUR_MAX, &state);
}

int main(void) {
    make_lines(english, COUNT(english));
    measure_searches(english_searches, COUNT(english_searches));
    measure("regex compiled for a line", compile_and_match_once, 10 * COUNT(english_searches));
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        abort();
    measure_conversion("UTF-8", "UTF-16LE", "en");
    measure_conversion("UTF-8", "WCHAR_T", "en");
    measure_conversion("WCHAR_T", "UTF-8", "en");
    measure_conversion("UTF-16BE", "L1", "en");
    make_lines(western, COUNT(western));
    measure_conversion("L1", "UTF-8", "fr");
    measure_conversion("UTF-8", "L1", "fr");
    make_lines(eastern, COUNT(eastern));
    measure_conversion("UTF-8", "UTF-16BE", "ru");
    measure_conversion("UTF-16LE", "UTF-8", "ru");
    measure_conversion("WCHAR_T", "UTF-8", "ru");
    measure_conversion("UTF-8", "WCHAR_T", "ru");
    measure_conversion("UTF-8", "UTF-8", "ru");
    measure_searches(eastern_searches, COUNT(eastern_searches));
#define MEASURE(name) measure(#name, run_##name, wide_length);
    WIDE_FUNCTIONS(MEASURE)
    MEASURE(mbrtowc)
}
