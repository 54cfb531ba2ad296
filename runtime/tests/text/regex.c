/* Groups, back-references, errors and flags of regular expressions, and patterns that are hard on a
   matcher. */
#include <locale.h>
#include <pthread.h>
#include <regex.h>
#include <stdlib.h>

#include "../libc/seeded.h"

enum { BASIC = 0, EXTENDED = REG_EXTENDED, LONG_TEXT = 20000, THREADS = 10 };

static void show_range(const char *pattern, int flags, const char *text, int start, int end) {
    regex_t regex;
    regmatch_t groups[8] = {{start, end}};
    char message[80];
    int error = regcomp(&regex, pattern, flags);
    printf("/%s/ on '%.40s':", pattern, text);
    if (!error) {
        error = regexec(&regex, text, COUNT(groups), groups, end ? REG_STARTEND : 0);
        for (size_t i = 0; !error && i <= regex.re_nsub + 1; i++)
            printf(" %d-%d", groups[i].rm_so, groups[i].rm_eo);
        regfree(&regex);
    }
    size_t size = regerror(error, NULL, message, sizeof message);
    printf(" %s (%zu)\n", message, size);
}

static void show(const char *pattern, int flags, const char *text) {
    show_range(pattern, flags, text, 0, 0);
}

static void groups(void) {
    static const char *const cases[][2] = {
        {"(a*)(a*)", "aaa"}, {"(a|ab)(bc|c)?d", "abd"}, {"(a+)+b", "xaaab"}, {"(a*)*", "b"}, {"(a*)+", "aa"},
        {"(a)|(b)|(c)", "xb"}, {"(.*)=(.*)", "a=b=c"}, {"([^=]*)=(.*)", "a=b=c"}, {"(a|b)*c", "abbac"},
        {"(..){2,3}", "abcdefgh"}, {"(a)?b", "b"}, {"(a){0}b", "ab"}, {"((a)(b))+", "abab"}, {"()", "x"},
        {"^(.*)\\<([a-z]+)$", "one two three"}, {"abcd|c", "abcd"}, {"(a|)+b", "b"}, {"x(y{2,})z", "xyyyz"},
        {"([0-9]+)\\.([0-9]+)(\\.([0-9]+))?", "v10.22-rc"}, {"\\Bb\\B", "b abc"}, {"a^b|a$b|(c)", "abc"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        show(cases[i][0], EXTENDED, cases[i][1]);
}

static void basic_syntax(void) {
    static const char *const cases[][2] = {
        {"*a", "b*a"}, {"\\(*a\\)", "*a"}, {"^*", "*"}, {"a^b$c", "a^b$c"}, {"\\(^a$\\)", "a"}, {"a|b+?", "a|b+?"},
        {"a\\|b\\+", "cbb"}, {"a\\{2\\}{", "aaa{"}, {"[\\n]", "\\"}, {"[a-]*", "a-]"}, {"[[.-.]-0]", "/"},
        {"\\(a*\\)b\\1", "aaabaa"}, {"\\(.\\)\\1", "abccd"}, {"^\\(.*\\)\\1$", "abcabc"}, {"\\(a\\)*b\\1", "b"},
        {"\\(.\\)\\(.\\).\\2\\1", "a level"}, {"\\<\\([a-z]*\\) \\1\\>", "this is is it"},
        {"\\(a\\|ab\\)\\1*", "ababab"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        show(cases[i][0], BASIC, cases[i][1]);
}

static void errors(void) {
    static const char *const patterns[] = {
        "a\\", "(a", "[a", "[[:nope:]]", "[[.ab.]]", "[b-a]", "a{1", "a{2,1}", "a{x}", "a{40000}", "*a", "(|+)",
        "(a)\\2", "(a\\1)", "[a-c-e]", "[[:alpha:]-z]",
    };
    for (size_t i = 0; i < COUNT(patterns); i++)
        show(patterns[i], EXTENDED, "");
    show("a\\)", BASIC, "");
    char cut[4];
    size_t size = regerror(REG_EBRACE, NULL, cut, sizeof cut);
    printf("%s %zu %zu\n", cut, size, regerror(REG_EBRACE, NULL, NULL, 0));
}

static void flags(void) {
    show("^b.*$", REG_NEWLINE, "a\nbc\nd");
    show("a.b[^x]c", BASIC, "a\nb\nc");
    show("\\([a-c]\\)\\1[^x]", REG_ICASE, "bBXaAy");
    show_range("b+", EXTENDED, "abbbbc", 2, 4);
    show_range("^b", EXTENDED, "abbbbc", 2, 4);
    show_range("b$", EXTENDED, "abbbbc", 0, 3);
    show_range("a[^x]b", EXTENDED, "a\0b", 0, 3);
    regex_t regex;
    regmatch_t untouched = {5, 6};
    regcomp(&regex, "(a)", EXTENDED | REG_NOSUB);
    int result = regexec(&regex, "a", 1, &untouched, 0);
    printf("without groups: %d %d-%d\n", result, untouched.rm_so, untouched.rm_eo);
    regfree(&regex);
}

static void encodings(void) {
    show("^(.)(.)", EXTENDED, "é語");
    setlocale(LC_CTYPE, "C.UTF-8");
    show("^(.)(.)", EXTENDED, "é語");
    show("(é+)([^a])", EXTENDED | REG_ICASE, "aÉé😀");
    show("\\<(\\w+)\\>", EXTENDED, "€ żółw!");
    show("\\(.\\)\\1", BASIC, "éèèe");
    show("a.b", BASIC, "a\377b a\303b aéb");
    setlocale(LC_CTYPE, "C");
}

static char long_text[LONG_TEXT + 1];
static regex_t shared;

static void *count_matches(void *start) {
    long count = 0;
    regmatch_t found[2];
    for (char *at = start; regexec(&shared, at, COUNT(found), found, 0) == 0; at += found[0].rm_eo)
        count += found[1].rm_eo;
    return (void *)count;
}

static void hard_cases(void) {
    memset(long_text, 'a', 200);
    show("(a|aa)*(a*)*b", EXTENDED, long_text);
    show("^(a?){30}a{30}$", EXTENDED, long_text + 170);
    for (int i = 0; i < LONG_TEXT; i++)
        long_text[i] = "ab"[below(2)];
    show("^(.*)a[ab]{6}$|^(b|a)*", EXTENDED | REG_ICASE, long_text);
    pthread_t threads[THREADS];
    regcomp(&shared, "a([ab]{3})bb+", EXTENDED);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, count_matches, long_text + LONG_TEXT - 500 * (i + 1));
    for (int i = 0; i < THREADS; i++) {
        void *count;
        pthread_join(threads[i], &count);
        printf("thread %d: %ld\n", i, (long)count);
    }
    regfree(&shared);
}

int main(void) {
    groups();
    basic_syntax();
    errors();
    flags();
    encodings();
    hard_cases();
}
