/* Resolves a path so that no `..`, absolute path or symbolic link leads out of the directory it starts in.
 *
 * The kernel does this where it can (`__open_beneath`). Elsewhere the path is walked a component at a time:
 * the kernel never follows a link or a `..` for us, so a rename during the walk cannot move it outside.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "system/system.h"
#include "wasi/wasi.h"

enum {
    MAX_LINKS_FOLLOWED = 40,
    MAX_WALK_DEPTH = PATH_MAX / 2,
};

/* Passing through a folder needs no right to list it. */
#if defined O_PATH
#define OPEN_FOLDER (O_PATH | O_DIRECTORY | O_CLOEXEC)
#elif defined O_SEARCH
#define OPEN_FOLDER (O_SEARCH | O_DIRECTORY | O_CLOEXEC)
#else
#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#endif

static int fail(int error) {
    errno = error;
    return -1;
}

static void close_keeping_errno(int descriptor) {
    int error = errno;
    close(descriptor);
    errno = error;
}

enum link_outcome { NOT_A_LINK, LINK_SPLICED, LINK_REFUSED };

/* If the component of `path` that starts at `name` is a symbolic link in `folder`, replaces it with the
 * link's text. `errno` is set for a refused link, and kept otherwise. */
static enum link_outcome splice_link(int folder, char *path, char *name, int *links_followed) {
    char target[PATH_MAX];
    char *rest = name + strcspn(name, "/");
    char separator = *rest;
    int error = errno;
    *rest = '\0';
    ssize_t length = readlinkat(folder, name, target, sizeof target);
    *rest = separator;
    errno = error;
    if (length <= 0)
        return NOT_A_LINK;

    size_t rest_size = strlen(rest) + 1;
    if (++*links_followed > MAX_LINKS_FOLLOWED) {
        errno = ELOOP;
    } else if (target[0] == '/') {
        errno = EPERM;
    } else if ((size_t)(name - path + length) + rest_size > PATH_MAX) {
        errno = ENAMETOOLONG;
    } else {
        memmove(name + length, rest, rest_size);
        memcpy(name, target, (size_t)length);
        return LINK_SPLICED;
    }
    return LINK_REFUSED;
}

struct walk {
    /* The folders from the starting one, which is not ours to close, down to the current one. */
    int folders[MAX_WALK_DEPTH];
    int depth;
    char path[PATH_MAX];
};

static int open_component(int folder, char *name, size_t length, int flags, int mode) {
    char separator = name[length];
    name[length] = '\0';
    int opened = openat(folder, name, flags | O_NOFOLLOW, mode);
    name[length] = separator;
    return opened;
}

static int walk_and_open(struct walk *walk, int flags, int mode) {
    int links_followed = 0;
    for (char *name = walk->path; *name;) {
        int folder = walk->folders[walk->depth];
        size_t length = strcspn(name, "/");
        char *next = name + length + strspn(name + length, "/");
        if (length == 2 && name[0] == '.' && name[1] == '.') {
            if (walk->depth == 0)
                return fail(EPERM);
            close(walk->folders[walk->depth--]);
        } else if (length > 1 || name[0] != '.') {
            /* A trailing slash makes the last component a folder to enter, like those before it. */
            bool is_last = name[length] == '\0';
            if (!is_last && !*next && (flags & O_CREAT))
                return fail(EISDIR);
            if (walk->depth + 1 == MAX_WALK_DEPTH)
                return fail(ENAMETOOLONG);
            int opened = open_component(folder, name, length, is_last ? flags : OPEN_FOLDER, mode);
            if (is_last && (opened >= 0 || (flags & (O_NOFOLLOW | O_EXCL))))
                return opened;
            if (opened >= 0) {
                walk->folders[++walk->depth] = opened;
            } else {
                memmove(walk->path, name, strlen(name) + 1);
                next = walk->path;
                if (splice_link(folder, next, next, &links_followed) != LINK_SPLICED)
                    return -1;
            }
        }
        name = next;
    }
    return openat(walk->folders[walk->depth], ".", flags, mode);
}

static int open_by_walking(int directory, const char *path, int flags, int mode) {
    struct walk walk;
    __wasm_need_stack();
    walk.folders[0] = directory;
    walk.depth = 0;
    memcpy(walk.path, path, strlen(path) + 1);
    int opened = walk_and_open(&walk, flags, mode);
    for (; walk.depth > 0; walk.depth--)
        close_keeping_errno(walk.folders[walk.depth]);
    return opened;
}

int __open_confined(int directory, const char *path, int flags, int mode) {
    static bool kernel_cannot;
    if (path[0] == '/')
        return fail(EPERM);
    if (!kernel_cannot) {
        int opened = __open_beneath(directory, path, flags, mode);
        if (opened >= 0)
            return opened;
        if (errno == EXDEV)
            return fail(EPERM);
        kernel_cannot = errno == ENOSYS;
        /* EPERM may come from a system call filter, and EAGAIN from renames elsewhere that race with a `..`.
         * If the file itself is the cause, the walk finds the same. */
        if (errno != EPERM && errno != EAGAIN && !kernel_cannot)
            return -1;
    }
    return open_by_walking(directory, path, flags, mode);
}

static char *last_component(char *path) {
    char *name = path + strlen(path);
    while (name > path && name[-1] == '/')
        name--;
    while (name > path && name[-1] != '/')
        name--;
    return name;
}

static int open_folder_before(int directory, char *path, char *name) {
    if (name == path)
        return directory;
    char first = *name;
    *name = '\0';
    int folder = __open_confined(directory, path, OPEN_FOLDER, 0);
    *name = first;
    return folder;
}

static bool is_link(int folder, char *name, size_t length) {
    char byte, separator = name[length];
    name[length] = '\0';
    bool found = readlinkat(folder, name, &byte, 1) >= 0;
    name[length] = separator;
    return found;
}

int __open_confined_parent(int directory, char path[PATH_MAX], enum last_component last, const char **name) {
    if (path[0] == '/')
        return fail(EPERM);
    for (int links_followed = 0;;) {
        char *component = last_component(path);
        size_t length = strcspn(component, "/");
        bool has_slash = component[length] == '/';
        bool is_parent = length == 2 && component[0] == '.' && component[1] == '.';
        /* The kernel would resolve these last components itself, out of our sight. */
        if (is_parent || (has_slash && last != LAST_IS_ENTRY)) {
            *name = ".";
            return __open_confined(directory, path, OPEN_FOLDER, 0);
        }

        int folder = open_folder_before(directory, path, component);
        if (folder < 0)
            return -1;
        enum link_outcome outcome = NOT_A_LINK;
        if (last == LAST_IS_FOLLOWED) {
            outcome = splice_link(folder, path, component, &links_followed);
        } else if (has_slash && is_link(folder, component, length)) {
            errno = ENOTDIR;
            outcome = LINK_REFUSED;
        }
        if (outcome == NOT_A_LINK) {
            *name = component;
            return folder;
        }
        if (folder != directory)
            close_keeping_errno(folder);
        if (outcome == LINK_REFUSED)
            return -1;
    }
}
