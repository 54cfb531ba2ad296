/* The working directory, and which of the directories that the engine has opened holds a path.

   A preopened directory's name counts from the root, so `.` and `/` are the same, and the longest one that
   starts a path wins. The working directory starts as PWD if that names a directory here, and else as the
   root. It has no links in it, so `..` after it drops its last name. */
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "system/system.h"
#include "system/wasip1/files.h"

enum { FIRST_PREOPEN = 3, MAX_LINKS = 40 };

/* The latest comes first. Like the working directory, a name is empty for the root, or else like "/a/b". */
static struct preopen {
    struct preopen *earlier;
    int dir;
    char name[];
} *preopens;

static char working_directory[PATH_MAX];

static const char *skip_idle_steps(const char *path) {
    while (path[0] == '/' || (path[0] == '.' && (path[1] == '/' || !path[1])))
        path++;
    return path;
}

static bool starts_with_parent(const char *path) {
    return path[0] == '.' && path[1] == '.' && (path[2] == '/' || !path[2]);
}

/* Takes the first step of `path` from `folder`, which has room for it, and gives the rest. */
static const char *step(char *folder, const char *path) {
    size_t length = strcspn(path, "/");
    if (!starts_with_parent(path))
        strncat(strcat(folder, "/"), path, length);
    else if (*folder)
        *strrchr(folder, '/') = '\0';
    return skip_idle_steps(path + length);
}

static void walk(char *folder, const char *path) {
    for (path = skip_idle_steps(path); *path;)
        path = step(folder, path);
}

static void find_preopens(void) {
    struct wasi_prestat status;
    for (int dir = FIRST_PREOPEN; !WASI(fd_prestat_get, dir, &status); dir++) {
        size_t length = status.name_length;
        char given[length + 1];
        struct preopen *preopen = calloc(1, sizeof *preopen + length + sizeof "/");
        if (!preopen || WASI(fd_prestat_dir_name, dir, given, length))
            __abort_with("cannot learn the preopened directories\n");
        given[length] = '\0';
        *preopen = (struct preopen){preopens, dir};
        walk(preopen->name, given);
        preopens = preopen;
    }
}

static void start(void) {
    static bool has_started;
    if (has_started)
        return;
    has_started = true;
    find_preopens();
    const char *pwd = getenv("PWD");
    if (pwd && pwd[0] == '/')
        __wasi_chdir(pwd);
}

/* What follows `folder` in `path`, or null if it lies elsewhere. */
static const char *beneath(const char *folder, const char *path) {
    for (path = skip_idle_steps(path); *folder;) {
        size_t length = strcspn(++folder, "/");
        if (strncmp(folder, path, length) || (path[length] && path[length] != '/'))
            return NULL;
        folder += length;
        path = skip_idle_steps(path + length);
    }
    return path;
}

/* Writes the absolute path. A `..` after one of its own names stays, since that name may be a link. */
static int join(char whole[PATH_MAX], const char *path) {
    strcpy(whole, path[0] == '/' ? "" : working_directory);
    for (path = skip_idle_steps(path); starts_with_parent(path);)
        path = step(whole, path);
    if (strlen(whole) + strlen(path) + sizeof "/" > PATH_MAX)
        return -ENAMETOOLONG;
    strcat(strcat(whole, "/"), path);
    return 0;
}

int __locate(struct place *place, int dir, const char *path) {
    if (!*path)
        return -ENOENT;
    if (path[0] != '/' && dir != AT_FDCWD) {
        place->dir = __engine_descriptor(dir);
        place->path = path;
        return 0;
    }
    start();
    int answer = join(place->joined, path);
    if (answer)
        return answer;
    const struct preopen *best = NULL;
    for (const struct preopen *preopen = preopens; preopen; preopen = preopen->earlier) {
        const char *rest = beneath(preopen->name, place->joined);
        if (rest && (!best || strlen(preopen->name) > strlen(best->name))) {
            best = preopen;
            place->dir = preopen->dir;
            place->path = *rest ? rest : ".";
        }
    }
    return best ? 0 : -ENOENT;
}

/* Like `walk` from the root, but puts each link's target in its place. It uses up `path`. */
static int walk_through_links(char folder[PATH_MAX], char path[PATH_MAX]) {
    int links = 0;
    folder[0] = '\0';
    for (const char *rest = skip_idle_steps(path); *rest;) {
        if (strlen(folder) + strcspn(rest, "/") + sizeof "/" > PATH_MAX)
            return -ENAMETOOLONG;
        rest = step(folder, rest);
        char target[PATH_MAX];
        long length = __wasi_readlinkat(AT_FDCWD, folder, target, sizeof target);
        if (length <= 0)
            continue;
        if (++links > MAX_LINKS)
            return -ELOOP;
        if (length + strlen(rest) + sizeof "/" > PATH_MAX)
            return -ENAMETOOLONG;
        strcat(strcpy(target + length, "/"), rest);
        rest = skip_idle_steps(strcpy(path, target));
        *(target[0] == '/' ? folder : strrchr(folder, '/')) = '\0';
    }
    return 0;
}

int __wasi_chdir(const char *path) {
    struct place place;
    struct wasi_filestat status;
    int answer = __locate(&place, AT_FDCWD, path);
    if (answer || (answer = WASI(path_filestat_get, PLACE_AND_LOOKUP(place, true), &status)))
        return answer;
    if (status.type != WASI_TYPE_DIRECTORY)
        return -ENOTDIR;
    char folder[PATH_MAX];
    answer = walk_through_links(folder, place.joined);
    if (!answer)
        strcpy(working_directory, folder);
    return answer;
}

char *getcwd(char *buffer, size_t size) {
    if (!buffer)
        return __allocate_working_directory(size);
    start();
    if (memccpy(buffer, *working_directory ? working_directory : "/", '\0', size))
        return buffer;
    errno = size ? ERANGE : EINVAL;
    return NULL;
}
