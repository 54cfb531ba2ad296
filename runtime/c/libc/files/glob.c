/* glob. A list of paths grows by one component of the pattern at a time, so nothing recurses, and only one
   folder is ever open. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "libc/files/words.h"

struct search {
    int flags;
    int (*on_error)(const char *, int);
    bool has_listed; /* some component so far had a wildcard */
    struct words found;
};

/* A part of the pattern between slashes, and the slashes after it. */
struct component {
    char *pattern, *slashes;
    bool is_last;
};

static bool is_escape(const char *at, int flags) {
    return at[0] == '\\' && at[1] && !(flags & GLOB_NOESCAPE);
}

static bool has_wildcard(const char *pattern, int flags) {
    for (; *pattern; pattern += 1 + is_escape(pattern, flags))
        if (*pattern == '*' || *pattern == '?' || (*pattern == '[' && strchr(pattern, ']')))
            return true;
    return false;
}

static int add_path(struct words *paths, const char *folder, const char *name, const char *slashes) {
    return __words_add(paths, __joined(folder, name, strlen(name), slashes)) ? 0 : GLOB_NOSPACE;
}

/* What an earlier wildcard matched need not be a folder, or have what the pattern names in it. */
static int report(const struct search *search, char *folder, int error) {
    if (error == ENOTDIR || (error == ENOENT && search->has_listed))
        return 0;
    for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/';)
        folder[--end] = '\0';
    bool stops = search->on_error && search->on_error(*folder ? folder : ".", error);
    return stops || (search->flags & GLOB_ERR) ? GLOB_ABORTED : 0;
}

static int add_matches(const struct search *search, char *folder, struct component part,
                       struct words *paths) {
    bool sees_hidden = (search->flags & GLOB_PERIOD) && part.is_last;
    int flags = (sees_hidden ? 0 : FNM_PERIOD) | (search->flags & GLOB_NOESCAPE ? FNM_NOESCAPE : 0);
    int error = 0;
    DIR *listing = opendir(*folder ? folder : ".");
    if (!listing)
        return report(search, folder, errno);
    for (struct dirent *entry; !error && (errno = 0, entry = readdir(listing));)
        if (!(*part.slashes && entry->d_type == DT_REG) && fnmatch(part.pattern, entry->d_name, flags) == 0)
            error = add_path(paths, folder, entry->d_name, part.slashes);
    if (!error && errno)
        error = report(search, folder, errno);
    closedir(listing);
    return error;
}

/* Replaces each path by those that continue it with the component. */
static int extend(struct search *search, struct words *paths, struct component part) {
    struct words longer = {0};
    bool lists = has_wildcard(part.pattern, search->flags);
    if (!lists && !(search->flags & GLOB_NOESCAPE))
        __remove_escapes(part.pattern);
    int error = 0;
    for (size_t i = 0; i < paths->count && !error; i++)
        error = lists ? add_matches(search, paths->items[i], part, &longer)
                      : add_path(&longer, paths->items[i], part.pattern, part.slashes);
    search->has_listed |= lists;
    __words_free(paths, 0);
    *paths = longer;
    return error;
}

static int keep_if_present(struct search *search, const char *path, bool was_listed) {
    struct stat status;
    bool has_slash = *path && path[strlen(path) - 1] == '/';
    bool asks = has_slash || (search->flags & (GLOB_MARK | GLOB_ONLYDIR));
    bool is_folder = asks && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    bool must_be_folder = has_slash || (search->flags & GLOB_ONLYDIR);
    if (!is_folder && (must_be_folder || (!was_listed && lstat(path, &status) < 0)))
        return 0;
    return add_path(&search->found, "", path,
                    is_folder && !has_slash && (search->flags & GLOB_MARK) ? "/" : "");
}

static int compare_paths(const void *left, const void *right) {
    return strcoll(*(char *const *)left, *(char *const *)right);
}

/* The path to start from, which is a home folder if the pattern names one. */
static int start(const struct search *search, const char **pattern, struct words *paths) {
    if (**pattern != '~' || !(search->flags & (GLOB_TILDE | GLOB_TILDE_CHECK)))
        return add_path(paths, "", "", "");
    size_t length = strcspn(*pattern, "/");
    char *home = __home_of(*pattern + 1, length - 1);
    if (!home)
        return search->flags & GLOB_TILDE_CHECK ? GLOB_NOMATCH : add_path(paths, "", "", "");
    *pattern += length;
    return __words_add(paths, home) ? 0 : GLOB_NOSPACE;
}

static int find(struct search *search, const char *pattern) {
    struct words paths = {0};
    size_t first = search->found.count;
    int error = start(search, &pattern, &paths);
    bool was_listed = false;
    search->has_listed = false;
    while (*pattern && !error) {
        size_t length = 0;
        while (pattern[length] && pattern[length + is_escape(pattern + length, search->flags)] != '/')
            length += 1 + is_escape(pattern + length, search->flags);
        const char *slashes = pattern + length + (pattern[length] == '\\');
        const char *rest = slashes + strspn(slashes, "/");
        struct component part = {strndup(pattern, length), strndup(slashes, rest - slashes), !*rest};
        was_listed = part.pattern && has_wildcard(part.pattern, search->flags);
        error = part.pattern && part.slashes ? extend(search, &paths, part) : GLOB_NOSPACE;
        free(part.pattern);
        free(part.slashes);
        pattern = rest;
    }
    for (size_t i = 0; i < paths.count && !*pattern && error != GLOB_NOSPACE; i++)
        error = keep_if_present(search, paths.items[i], was_listed) ?: error;
    __words_free(&paths, 0);
    if (!(search->flags & GLOB_NOSORT) && search->found.count > first)
        qsort(search->found.items + first, search->found.count - first, sizeof(char *), compare_paths);
    return error;
}

/* The first of `stops` that is neither escaped nor within braces, or null. */
static const char *find_outside_braces(const char *at, const char *stops, int flags) {
    for (size_t depth = 0; *at; at += 1 + is_escape(at, flags)) {
        if (depth == 0 && strchr(stops, *at))
            return at;
        depth += *at == '{' ? 1 : *at == '}' && depth > 0 ? -1 : 0;
    }
    return NULL;
}

/* Pushes the patterns that the braces stand for, so that the first comes off first. */
static int push_alternatives(struct words *stack, char *pattern, const char *open, const char *close,
                             int flags) {
    size_t low = stack->count;
    pattern[open - pattern] = '\0';
    for (const char *at = open, *end; at != close; at = end) {
        end = find_outside_braces(at + 1, ",}", flags);
        if (!__words_add(stack, __joined(pattern, at + 1, end - at - 1, close + 1)))
            return GLOB_NOSPACE;
    }
    for (size_t high = stack->count - 1; low < high; low++, high--) {
        char *earlier = stack->items[low];
        stack->items[low] = stack->items[high];
        stack->items[high] = earlier;
    }
    return 0;
}

static int find_alternatives(struct search *search, const char *whole) {
    struct words stack = {0};
    int error = add_path(&stack, "", whole, "");
    while (stack.count > 0 && !error) {
        char *pattern = stack.items[--stack.count];
        const char *open = find_outside_braces(pattern, "{", search->flags);
        const char *close = open ? find_outside_braces(open + 1, "}", search->flags) : NULL;
        error =
            close ? push_alternatives(&stack, pattern, open, close, search->flags) : find(search, pattern);
        free(pattern);
    }
    __words_free(&stack, 0);
    return error;
}

int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *result) {
    struct search search = {flags, on_error};
    bool is_magic = has_wildcard(pattern, flags);
    if (!(flags & GLOB_APPEND)) {
        result->gl_pathc = 0;
        result->gl_pathv = NULL;
        result->gl_offs = flags & GLOB_DOOFFS ? result->gl_offs : 0;
    }
    result->gl_flags = flags | (is_magic ? GLOB_MAGCHAR : 0);
    int error = flags & GLOB_BRACE ? find_alternatives(&search, pattern) : find(&search, pattern);
    if (!error && search.found.count == 0) {
        bool stands_for_itself = (flags & GLOB_NOCHECK) || ((flags & GLOB_NOMAGIC) && !is_magic);
        error = stands_for_itself ? add_path(&search.found, "", pattern, "") : GLOB_NOMATCH;
    }
    /* Callers often free nothing after a failure. */
    if (search.found.count == 0 && !(flags & GLOB_DOOFFS))
        return error;
    bool delivered = __words_deliver(&search.found, &result->gl_pathv, &result->gl_pathc, result->gl_offs);
    return delivered ? error : GLOB_NOSPACE;
}

void globfree(glob_t *result) {
    if (result->gl_pathv)
        __words_free(&(struct words){result->gl_pathv, result->gl_offs + result->gl_pathc}, result->gl_offs);
    result->gl_pathv = NULL;
    result->gl_pathc = 0;
}
