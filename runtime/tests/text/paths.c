/* glob, nftw and wordexp, in a small tree of files. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>
#include <wordexp.h>

#include "../libc/seeded.h"
#include "../system/show.h"

static void make_tree(void) {
    static const char *const folders[] = {"tree", "tree/one", "tree/one/deep", "tree/two", "tree/.hidden"};
    static const char *const files[] = {"a.c", "b.c",     "ab.h",         ".dot",
                                        "s*r", "one/x.c", "one/deep/y.c", "two/x.c"};
    for (size_t i = 0; i < COUNT(folders); i++)
        mkdir(folders[i], 0700);
    chdir("tree");
    for (size_t i = 0; i < COUNT(files); i++)
        close(open(files[i], O_CREAT | O_WRONLY, 0600));
    symlink("nowhere", "broken");
    symlink("a.c", "link");
    symlink("..", "two/up");
}

static void print_words(const char *what, int result, char **words, size_t count) {
    printf("%s: %d", what, result);
    for (size_t i = 0; i < count; i++)
        printf(" <%s>", words[i] ? words[i] : "null");
    putchar('\n');
}

static int complain(const char *path, int error) {
    printf("cannot read %s: %s\n", path, strerror(error));
    return 0;
}

static void show_glob(const char *pattern, int flags) {
    glob_t found = {0};
    int result = glob(pattern, flags, complain, &found);
    print_words(pattern, result, found.gl_pathv, found.gl_pathc);
    globfree(&found);
}

static void globs(void) {
    static const char *const patterns[] = {
        "*", "*.c", ".*", "?.[ch]", "*/", "*/x.c", "*/*/*.c", "one//*", "./o*/../a*", "s\\*r", "s[*]?", "a.c", "one",
        "one/", "broken", "nothing", "no*", "nothing/*", "a.c/*", "*/deep/*", "", "/", "[", "on\\e/*",
    };
    for (size_t i = 0; i < COUNT(patterns); i++)
        show_glob(patterns[i], 0);
    show_glob("[lot]*", GLOB_MARK);
    show_glob("one", GLOB_MARK);
    show_glob("no*", GLOB_NOCHECK);
    show_glob("nothing", GLOB_NOMAGIC);
    show_glob("nothing/*", GLOB_ERR);
    show_glob("*d*", GLOB_PERIOD);
    show_glob("s\\*r", GLOB_NOESCAPE);
    show_glob("[a-o]*[ec]", GLOB_ONLYDIR);
    show_glob("{two,one{,/deep}}/*.{c,h}", GLOB_BRACE);
    show_glob("~/*.c", GLOB_TILDE);
    show_glob("~nobody-at-all/x", GLOB_TILDE_CHECK);
    glob_t found = {.gl_offs = 2};
    glob("*.h", GLOB_DOOFFS, NULL, &found);
    int result = glob("*.c", GLOB_DOOFFS | GLOB_APPEND, NULL, &found);
    print_words("appended", result, found.gl_pathv, found.gl_offs + found.gl_pathc + 1);
    globfree(&found);
}

static char *visits[40];
static size_t visit_count;
static int walk_flags;

static int record(const char *path, const struct stat *status, int kind, struct FTW *place) {
    struct stat here;
    int is_reachable = lstat(walk_flags & FTW_CHDIR ? path + place->base : path, &here) == 0;
    asprintf(&visits[visit_count++], "%s %d %d %d %d", path, kind, place->base, place->level, is_reachable);
    return 0;
}

static int stop_at_file(const char *path, const struct stat *status, int kind) {
    return kind == FTW_F ? 7 : 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    return remove(path);
}

static int compare(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* The order within a folder is the file system's. */
static void show_walk(const char *path, int flags) {
    visit_count = 0, walk_flags = flags;
    int result = nftw(path, record, 4, flags);
    qsort(visits, visit_count, sizeof *visits, compare);
    print_words(path, result, visits, visit_count);
}

static void walks(void) {
    show_walk(".", 0);
    show_walk(".", FTW_PHYS | FTW_MOUNT);
    show_walk("../tree/one/", FTW_DEPTH);
    show_walk("../tree/one", FTW_CHDIR);
    show_walk("link", FTW_PHYS);
    show_walk("nothing", 0);
    SHOW(ftw("one", stop_at_file, 1));
}

static int count_entry(const char *path, const struct stat *status, int kind) {
    visit_count++;
    return 0;
}

/* Each folder has two links to the next. */
static void many_ways(void) {
    enum { STEPS = 12 };
    char path[32], next[32];
    mkdir("ladder", 0700);
    for (int i = 0; i < STEPS; i++) {
        sprintf(path, "ladder/%d", i), mkdir(path, 0700);
        sprintf(next, "../%d", (i + 1) % STEPS);
        sprintf(path, "ladder/%d/left", i), symlink(next, path);
        sprintf(path, "ladder/%d/right", i), symlink(next, path);
    }
    visit_count = 0;
    SHOW(ftw("ladder", count_entry, 4));
    SHOW(visit_count);
}

static void show_expansion(const char *text, int flags) {
    wordexp_t words = {0};
    int result = wordexp(text, &words, flags);
    print_words(text, result, words.we_wordv, result ? 0 : words.we_wordc);
    if (!result)
        wordfree(&words);
}

static void expansions(void) {
    static const char *const texts[] = {
        "", " a  b ", "'a b' \"c  d\" e\\ f ''", "$two", "\"$two\"", "x${two}y", "$unset \"$unset\"", "*.c no*",
        "'*'.c", "~ ~/x a~ '~'", "${unset:-a b} ${empty-c} ${empty:-d}", "${two:+e} ${unset+f}", "${#path}",
        "${new:=value} $new", "${path%/*} ${path%%.*} ${path#*/} ${path##*/}", "$((1 + 2 * (3 - 5)))",
        "$(($five / 2))", "$(echo a  b)", "\"$(echo a; echo b)\"", "`echo c`d", "\"\\$\\a\"", "a$", "a|b", "a;", "(a)",
        "'a", "\"a", "${two", "$((1 +))",
    };
    setenv("two", "one two", 1), setenv("empty", "", 1), setenv("five", "5", 1);
    setenv("path", "a/b/c.d.e", 1);
    for (size_t i = 0; i < COUNT(texts); i++)
        show_expansion(texts[i], 0);
    show_expansion("$(echo a)", WRDE_NOCMD);
    show_expansion("\"`echo a`\"", WRDE_NOCMD);
    show_expansion("'$(echo a)'", WRDE_NOCMD);
    show_expansion("$unset", WRDE_UNDEF);
    setenv("IFS", ": ", 1), setenv("list", "a:b c", 1);
    show_expansion("$list", 0);
    wordexp_t words = {.we_offs = 1};
    wordexp("a", &words, WRDE_DOOFFS);
    int result = wordexp("b", &words, WRDE_DOOFFS | WRDE_APPEND);
    print_words("appended", result, words.we_wordv, words.we_offs + words.we_wordc + 1);
    wordfree(&words);
}

int main(void) {
    make_tree();
    setenv("HOME", "one", 1);
    globs();
    walks();
    expansions();
    many_ways();
    chdir("..");
    SHOW(nftw("tree", remove_entry, 4, FTW_DEPTH | FTW_PHYS));
    SHOW(access("tree", F_OK));
}
