/* Text on every system: what POSIX asks for and glibc does not do, what glibc lacks, and the limits. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <iconv.h>
#include <langinfo.h>
#include <locale.h>
#include <regex.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wordexp.h>

enum { LONG_TEXT = 100000 };
static char long_text[LONG_TEXT + 1];

static int matches_as(const char *pattern, const char *text, const char *expected) {
    regex_t regex;
    regmatch_t groups[5];
    char found[100] = "", *end = found;
    assert(regcomp(&regex, pattern, REG_EXTENDED) == 0);
    if (regexec(&regex, text, regex.re_nsub + 1, groups, 0) == 0)
        for (size_t i = 0; i <= regex.re_nsub; i++)
            end += sprintf(end, "(%d,%d)", groups[i].rm_so, groups[i].rm_eo);
    regfree(&regex);
    return strcmp(found, expected) == 0;
}

static void groups(void) {
    assert(matches_as("(a|ab)(c|bcd)(d*)", "abcd", "(0,4)(0,2)(2,3)(3,4)"));
    assert(matches_as("((a)|b)*", "ab", "(0,2)(1,2)(-1,-1)"));
    assert(matches_as("(a|ab|ba)*", "aba", "(0,3)(2,3)"));
    assert(matches_as("(a*){2}", "aa", "(0,2)(2,2)"));
    assert(matches_as("(^a|b$|c)+", "acab", "(0,2)(1,2)"));
    assert(matches_as("(a*)*b\\1", "aaba", "(0,4)(1,2)"));
    assert(matches_as("(a*)*(x)(\\1)", "ax", "(0,2)(1,1)(1,2)(2,2)"));
}

static void hard_patterns(void) {
    memset(long_text, '(', LONG_TEXT);
    assert(regcomp(&(regex_t){0}, long_text, REG_EXTENDED) == REG_ESIZE);
    memset(long_text, '*', LONG_TEXT);
    long_text[0] = 'a';
    assert(regcomp(&(regex_t){0}, long_text, REG_EXTENDED) == REG_ESIZE);
    assert(regcomp(&(regex_t){0}, "((a{999}){999}){999}", REG_EXTENDED) == REG_ESIZE);
    memset(long_text, 'a', LONG_TEXT);
    assert(matches_as("(a|aa)*(a+)+b", long_text, ""));
    assert(matches_as("(a|aa)*", long_text, "(0,100000)(99998,100000)"));
    assert(matches_as("^(a)(a|b)*\\1$", long_text, "(0,100000)(0,1)(99998,99999)"));
    /* Nearly every place has a state of its own, which is more than an automaton keeps. */
    for (int i = 0; i < LONG_TEXT; i++)
        long_text[i] = "ab"[random() >> 8 & 1];
    strcpy(long_text + LONG_TEXT - 22, "abbbbbbbbbbbbbbbbbbbbc");
    assert(matches_as("([ab]*)a[ab]{20}c", long_text, "(0,100000)(0,99978)"));
}

static void streams(void) {
    size_t size;
    FILE *stream = fmemopen("abc", 3, "r");
    assert(!__freadptr(stream, &size) && getc(stream) == 'a' && __freadahead(stream) == 2);
    assert(*__freadptr(stream, &size) == 'b' && size == 2);
    __freadptrinc(stream, 1);
    __fseterr(stream);
    assert(getc(stream) == 'c' && ferror(stream));
}

static int expands_to(const char *text, const char *expected) {
    wordexp_t words;
    return wordexp(text, &words, WRDE_NOCMD) == 0 && words.we_wordc == 1 &&
           !strcmp(*words.we_wordv, expected);
}

static void words(void) {
    setenv("five", "5", 1);
    assert(expands_to("$((five > 4 && five % 2 ? 1 << five : 1 / 0))", "32"));
    assert(expands_to("${five:-${unset?}}", "5"));
    assert(wordexp("$((1 / 0))", &(wordexp_t){0}, 0) == WRDE_SYNTAX);
    assert(wordexp("$((exit) )", &(wordexp_t){0}, WRDE_NOCMD) == WRDE_CMDSUB);
    assert(wordexp("$((`exit`))", &(wordexp_t){0}, WRDE_NOCMD) == WRDE_CMDSUB);
    assert(wordexp("${unset:-$(exit)}", &(wordexp_t){0}, WRDE_NOCMD) == WRDE_CMDSUB);
    for (int i = 0; i < LONG_TEXT; i++)
        long_text[i] = "${a-"[i % 4];
    assert(wordexp(long_text, &(wordexp_t){0}, 0) == WRDE_NOSPACE);
}

static void locales(void) {
    char *in = "aé\377b", bytes[4] = "", *out = bytes;
    assert(iconv(iconv_open("ASCII//IGNORE", ""), &in, &(size_t){1}, &out, &(size_t){3}) == 0);
    uselocale(newlocale(LC_ALL_MASK, "C.UTF-8", NULL));
    assert(iconv(iconv_open("ASCII//TRANSLIT//IGNORE", ""), &in, &(size_t){4}, &out, &(size_t){2}) == 2);
    assert(!strcmp(bytes, "aeb") && !strcmp(nl_langinfo(CODESET), "UTF-8") && wcwidth(L'語') == 2);
}

static void conversions(void) {
    char *in = "plain text é😀", bytes[40], *out = bytes;
    assert(iconv(iconv_open("UTF-16BE", "UTF-8"), &in, &(size_t){17}, &out, &(size_t){sizeof bytes}) == 0);
    assert(out - bytes == 28 && !memcmp(bytes, "\0p\0l\0a\0i\0n\0 \0t\0e\0x\0t\0 \0\xe9\xd8\x3d\xde\0", 28));
}

static int count_file(const char *path, const struct stat *status, int kind) {
    return kind == FTW_F && !strcmp(path, "folder/file");
}

static void files(void) {
    glob_t found;
    assert(mkdir("folder", 0700) == 0 && open("folder/file", O_CREAT | O_WRONLY, 0600) >= 0);
    assert(glob("fol*/*", 0, NULL, &found) == 0 && found.gl_pathc == 1 && ftw("folder", count_file, 1) == 1);
}

int main(int argc, char **argv) {
    char name[4];
    assert(strstr(argv[0], getprogname()) && !strchr(getprogname(), '/'));
    setprogname("some/where");
    assert(strlcpy(name, program_invocation_short_name, sizeof name) == 5 && !strcmp(name, "whe"));
    groups();
    hard_patterns();
    streams();
    words();
    locales();
    conversions();
    files();
}
