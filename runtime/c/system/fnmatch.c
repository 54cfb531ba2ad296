/* Shell patterns. After a mismatch only the latest star takes another byte, since an earlier one could gain
   nothing by it. So time is at most the product of the two lengths. */
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <wctype.h>

enum { LONGEST_CLASS = 7, ASCII_END = 128 };

static int folded(unsigned char byte, int flags) {
    return flags & FNM_CASEFOLD ? tolower(byte) : byte;
}

/* Reads one byte, which may be escaped. Returns 0, and stays there, at the pattern's end. */
static int read_literal(const char **pattern, int flags) {
    if (**pattern == '\\' && !(flags & FNM_NOESCAPE))
        ++*pattern;
    return **pattern ? folded(*(*pattern)++, flags) : 0;
}

/* If a class such as [:alpha:] is next, steps over it, adds its verdict to `found`, and returns 1. */
static int read_class(const char **pattern, unsigned char byte, int *found) {
    if (strncmp(*pattern, "[:", 2) != 0)
        return 0;
    const char *start = *pattern + 2;
    size_t length = strcspn(start, ":]");
    if (length > LONGEST_CLASS || strncmp(start + length, ":]", 2) != 0)
        return 0;
    char name[LONGEST_CLASS + 1] = "";
    wctype_t class = wctype(memcpy(name, start, length));
    *found |= class && byte < ASCII_END && iswctype(byte, class);
    *pattern = start + length + 2;
    return 1;
}

/* `pattern` follows a '['. Returns what follows the matching ']', or null if there is none. */
static const char *read_set(const char *pattern, unsigned char byte, int flags, int *matches) {
    int is_negated = *pattern == '!' || *pattern == '^', found = 0;
    pattern += is_negated;
    do {
        if (read_class(&pattern, byte, &found))
            continue;
        int low = read_literal(&pattern, flags), high = low;
        if (pattern[0] == '-' && pattern[1] != ']') {
            pattern++;
            high = read_literal(&pattern, flags);
        }
        if (!high)
            return NULL;
        found |= low <= folded(byte, flags) && folded(byte, flags) <= high;
    } while (*pattern != ']');
    *matches = found != is_negated;
    return pattern + 1;
}

/* Whether only the same byte, written out, matches the one at `at`. */
static int defies_wildcards(const char *name, const char *at, int flags) {
    int is_path = flags & FNM_PATHNAME;
    if (*at == '.' && (flags & FNM_PERIOD))
        return at == name || (is_path && at[-1] == '/');
    return !*at || (*at == '/' && is_path);
}

/* Returns the rest of the pattern if its first item, which is not a star, matches the byte at `at`. */
static const char *match_item(const char *pattern, const char *name, const char *at, int flags) {
    int matches = 1;
    const char *rest = NULL;
    if (*pattern == '?')
        rest = pattern + 1;
    else if (*pattern == '[')
        rest = read_set(pattern + 1, *at, flags, &matches);
    if (rest)
        return matches && !defies_wildcards(name, at, flags) ? rest : NULL;
    return *at && read_literal(&pattern, flags) == folded(*at, flags) ? pattern : NULL;
}

int fnmatch(const char *pattern, const char *name, int flags) {
    const char *at = name, *after_star = NULL, *star_end = NULL;
    while (*pattern || *at) {
        if (*pattern == '*') {
            if (*at == '.' && defies_wildcards(name, at, flags))
                return FNM_NOMATCH;
            after_star = ++pattern;
            star_end = at;
        } else if ((pattern = match_item(pattern, name, at, flags))) {
            at++;
        } else if (after_star && !defies_wildcards(name, star_end, flags)) {
            pattern = after_star;
            at = ++star_end;
        } else {
            return FNM_NOMATCH;
        }
    }
    return 0;
}
