/* POSIX's basename and dirname. */
#include <libgen.h>
#include <string.h>

/* Goes back from `end` over slashes, but keeps one that is the root. */
static size_t before_slashes(const char *path, size_t end) {
    while (end > 1 && path[end - 1] == '/')
        end--;
    return end;
}

static size_t before_name(const char *path, size_t end) {
    while (end > 0 && path[end - 1] != '/')
        end--;
    return end;
}

char *basename(char *path) {
    if (!path || !*path)
        return ".";
    size_t end = before_slashes(path, strlen(path)), start = before_name(path, end);
    if (path[end])
        path[end] = '\0';
    return start == end ? path : path + start;
}

char *dirname(char *path) {
    size_t end = path ? before_name(path, before_slashes(path, strlen(path))) : 0;
    if (end == 0)
        return ".";
    end = before_slashes(path, end);
    if (path[end])
        path[end] = '\0';
    return path;
}
