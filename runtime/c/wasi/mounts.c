/* Outside the sandbox, puts the folders that are granted under other names among the host's own files.
 *
 * Whether a path enters or leaves one is decided by its text alone, since the folders on the way to its name
 * need not exist. A path that does neither reaches the host as it is.
 */
#include <fcntl.h>
#include <string.h>

#include "wasi/wasi.h"

static struct mount {
    struct mount *earlier;
    struct descriptor folder;
} *mounts;

/* Takes the first step of `path` from `folder`, which has room for it, and gives the rest. */
static const char *take_step(char *folder, const char *path) {
    size_t length = strcspn(path, "/");
    if (length == 2 && path[0] == '.' && path[1] == '.') {
        if (*folder)
            *strrchr(folder, '/') = '\0';
    } else if (length > 1 || (length == 1 && path[0] != '.')) {
        strncat(strcat(folder, "/"), path, length);
    }
    return path + length + (path[length] == '/');
}

void __follow_text(char *folder, const char *path) {
    if (*path == '/')
        *folder = '\0';
    while (*path)
        path = take_step(folder, path);
}

void __add_mount(struct descriptor folder) {
    struct mount *mount = __allocate_at_start(sizeof *mount);
    *mount = (struct mount){mounts, folder};
    mounts = mount;
}

/* The one with the longest name that is `path` or above it; of two alike, the later. */
static const struct descriptor *innermost_mount(const char *path) {
    const struct descriptor *best = NULL;
    for (const struct mount *mount = mounts; mount; mount = mount->earlier) {
        size_t length = strlen(mount->folder.path);
        bool holds = strncmp(path, mount->folder.path, length) == 0 && (!path[length] || path[length] == '/');
        if (holds && (!best || length > strlen(best->path)))
            best = &mount->folder;
    }
    return best;
}

/* Writes the path of `rest` under `here`: from `mount`, or if that is null from the root. */
static bool rebase(char path[PATH_MAX], const struct descriptor *mount, const char *here, const char *rest) {
    const char *start = mount ? here + strlen(mount->path) : here;
    if (strlen(start) + strlen(rest) + sizeof "./" > PATH_MAX)
        return false;
    strcat(strcat(strcat(strcpy(path, mount ? "." : ""), start), "/"), rest);
    return true;
}

wasi_error __cross_mounts(const struct descriptor **folder, char path[PATH_MAX]) {
    /* An absolute path needs no descriptor. */
    static const struct descriptor host_root = {.host = NO_HOST};
    if (!mounts || !(*folder)->path)
        return WASI_OK;
    char given[PATH_MAX], here[3 * PATH_MAX];
    strcpy(given, path);
    strcpy(here, *given == '/' ? "" : (*folder)->path);
    if (*given == '/')
        *folder = &host_root;
    const struct descriptor *current = NULL;
    for (const char *rest = given;; rest = take_step(here, rest)) {
        const struct descriptor *mount = innermost_mount(here);
        /* The working folder is mounted where it really is, so the host's own `..` leads out of it. */
        bool host_can_leave = !mount && current && current->host == AT_FDCWD;
        if (mount != current && !host_can_leave) {
            if (!rebase(path, mount, here, rest))
                return WASI_ENAMETOOLONG;
            *folder = mount ? mount : &host_root;
        }
        current = mount;
        if (!*rest)
            return WASI_OK;
    }
}

bool __lies_in_mount(const char *path) {
    return innermost_mount(path) != NULL;
}
