/* Shell patterns. After a mismatch only the latest star takes another character, since an earlier one could
   gain nothing by it. So time is at most the product of the two lengths. */
#include <fnmatch.h>
#include <string.h>
#include <wctype.h>

#include "libc/wide/utf8.h"

enum { LONGEST_CLASS = 7 };

static unsigned folded(unsigned c, int flags) {
    return flags & FNM_CASEFOLD ? towlower(c) : c;
}

/* Returns 0, and stays there, at the end. */
static unsigned read_character(const char **text) {
    unsigned c = (unsigned char)**text;
    *text += c < ASCII_END ? c != 0 : __read_character(*text, UTF8_MAX, __locale_is_utf8(), &c);
    return c;
}

/* Reads a character that may be escaped. */
static unsigned read_literal(const char **pattern, int flags) {
    if (**pattern == '\\' && !(flags & FNM_NOESCAPE))
        ++*pattern;
    return folded(read_character(pattern), flags);
}

/* In a set, a character may also be written [.c.] or [=c=]. */
static unsigned read_member(const char **pattern, int flags) {
    const char *at = *pattern;
    if (at[0] == '[' && (at[1] == '.' || at[1] == '=')) {
        const char *end = at + 2;
        unsigned c = read_character(&end);
        if (end[0] == at[1] && end[1] == ']') {
            *pattern = end + 2;
            return folded(c, flags);
        }
    }
    return read_literal(pattern, flags);
}

/* If a class such as [:alpha:] is next, steps over it, adds its verdict to `found`, and returns true. */
static bool read_class(const char **pattern, unsigned c, bool *found) {
    if (strncmp(*pattern, "[:", 2) != 0)
        return false;
    const char *start = *pattern + 2;
    size_t length = strcspn(start, ":]");
    if (length > LONGEST_CLASS || strncmp(start + length, ":]", 2) != 0)
        return false;
    char name[LONGEST_CLASS + 1] = "";
    *found |= iswctype(c, wctype(memcpy(name, start, length))) != 0;
    *pattern = start + length + 2;
    return true;
}

/* `pattern` follows a '['. Returns what follows the matching ']', or null if there is none. */
static const char *read_set(const char *pattern, unsigned c, int flags, bool *matches) {
    bool is_negated = *pattern == '!' || *pattern == '^', found = false;
    pattern += is_negated;
    do {
        if (read_class(&pattern, c, &found))
            continue;
        unsigned low = read_member(&pattern, flags), high = low;
        if (pattern[0] == '-' && pattern[1] != ']') {
            pattern++;
            high = read_member(&pattern, flags);
        }
        if (!high)
            return NULL;
        found |= low <= folded(c, flags) && folded(c, flags) <= high;
    } while (*pattern != ']');
    *matches = found != is_negated;
    return pattern + 1;
}

/* Whether only the same character, written out, matches the one at `at`. */
static bool defies_wildcards(const char *name, const char *at, int flags) {
    bool is_path = flags & FNM_PATHNAME;
    if (*at == '.' && (flags & FNM_PERIOD))
        return at == name || (is_path && at[-1] == '/');
    return !*at || (*at == '/' && is_path);
}

/* Takes a character, and returns the rest of the pattern if its first item, which is not a star, matches
   that. */
static const char *match_item(const char *pattern, const char *name, const char **at, int flags) {
    bool matches = true, is_defiant = defies_wildcards(name, *at, flags);
    unsigned c = read_character(at);
    const char *rest = NULL;
    if (*pattern == '?')
        rest = pattern + 1;
    else if (*pattern == '[')
        rest = read_set(pattern + 1, c, flags, &matches);
    if (rest)
        return matches && !is_defiant ? rest : NULL;
    return c && read_literal(&pattern, flags) == folded(c, flags) ? pattern : NULL;
}

int fnmatch(const char *pattern, const char *name, int flags) {
    const char *at = name, *after_star = NULL, *star_end = NULL;
    while (*pattern || (*at && !(*at == '/' && (flags & FNM_LEADING_DIR)))) {
        if (*pattern == '*') {
            if (*at == '.' && defies_wildcards(name, at, flags))
                return FNM_NOMATCH;
            after_star = ++pattern;
            star_end = at;
        } else if (!(pattern = match_item(pattern, name, &at, flags))) {
            if (!after_star || defies_wildcards(name, star_end, flags))
                return FNM_NOMATCH;
            read_character(&star_end);
            pattern = after_star;
            at = star_end;
        }
    }
    return 0;
}
