/* Every pattern against every name, with every set of flags. */
#define _GNU_SOURCE
#include <fnmatch.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char *const patterns[] = {
    "", "*", "?", "a", "*.c", "a*b*c", "*/*", "a/.*", "*a", "??*", "\\*", "\\", "[", "[a", "[]]", "[!]a]",
    "[a-c]*", "[^a-c]", "[a-]", "[\\]]", "a[/]b", "[.]c", "[[:upper:][:digit:]]", "[![:alpha:]]*", "**b",
};
static const char *const names[] = {
    "", "a", "A", "b", "-", "]", "[", "[a", "*", "\\", "\\*", "7", ".c", "x.c", "a/b", "a/.c",
    "aabbcbc", "ba",
};
static const int flag_sets[] = {
    0, FNM_PATHNAME, FNM_PERIOD, FNM_PATHNAME | FNM_PERIOD, FNM_NOESCAPE, FNM_CASEFOLD,
};

int main(void) {
    for (size_t f = 0; f < COUNT(flag_sets); f++) {
        for (size_t p = 0; p < COUNT(patterns); p++) {
            printf("%s with %d matches", patterns[p], flag_sets[f]);
            for (size_t n = 0; n < COUNT(names); n++)
                if (fnmatch(patterns[p], names[n], flag_sets[f]) == 0)
                    printf(" '%s'", names[n]);
            putchar('\n');
        }
    }
}
