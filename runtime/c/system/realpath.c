/* realpath: resolves a path one component at a time, splicing each link's target in front of the rest. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

struct walk {
    char done[PATH_MAX]; /* absolute and free of links; empty for the root */
    size_t done_length;
    char pending[PATH_MAX]; /* kept at the end of its buffer, which leaves room in front */
    char *rest;
    int links;
};

/* These return 0 or an error number. */

static int prepend(struct walk *walk, const char *path, size_t length) {
    if (length > (size_t)(walk->rest - walk->pending))
        return ENAMETOOLONG;
    walk->rest = memcpy(walk->rest - length, path, length);
    if (path[0] == '/')
        walk->done_length = 0;
    return 0;
}

static void leave_component(struct walk *walk) {
    while (walk->done_length && walk->done[--walk->done_length] != '/') {}
}

static int follow_link(struct walk *walk) {
    char target[PATH_MAX];
    if (++walk->links > MOST_LINKS)
        return ELOOP;
    ssize_t length = readlink(walk->done, target, sizeof target);
    if (length < 0)
        return errno;
    leave_component(walk);
    return prepend(walk, target, length);
}

static int enter_component(struct walk *walk, const char *name, size_t length) {
    if (walk->done_length + 1 + length >= PATH_MAX)
        return ENAMETOOLONG;
    walk->done[walk->done_length++] = '/';
    memcpy(walk->done + walk->done_length, name, length);
    walk->done_length += length;
    walk->done[walk->done_length] = '\0';

    struct stat status;
    if (lstat(walk->done, &status) < 0)
        return errno;
    if (S_ISLNK(status.st_mode))
        return follow_link(walk);
    return *walk->rest && !S_ISDIR(status.st_mode) ? ENOTDIR : 0;
}

static int resolve(struct walk *walk, const char *path) {
    if (!path || !*path)
        return path ? ENOENT : EINVAL;
    if (path[0] != '/') {
        if (!getcwd(walk->done, PATH_MAX))
            return errno;
        walk->done_length = walk->done[1] ? strlen(walk->done) : 0;
    }
    walk->links = 0;
    walk->rest = &walk->pending[PATH_MAX - 1];
    *walk->rest = '\0';
    int error = prepend(walk, path, strlen(path));
    while (!error && *walk->rest) {
        const char *name = walk->rest + strspn(walk->rest, "/");
        size_t length = strcspn(name, "/");
        walk->rest = (char *)name + length;
        if (length == 2 && name[0] == '.' && name[1] == '.')
            leave_component(walk);
        else if (length > 1 || (length == 1 && name[0] != '.'))
            error = enter_component(walk, name, length);
    }
    return error;
}

char *realpath(const char *path, char *result) {
    struct walk walk;
    int error = resolve(&walk, path);
    if (error) {
        errno = error;
        return NULL;
    }
    walk.done[walk.done_length] = '\0';
    const char *resolved = walk.done_length ? walk.done : "/";
    return result ? strcpy(result, resolved) : strdup(resolved);
}
