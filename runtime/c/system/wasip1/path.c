/* The calls that open, make, move and remove names. WASI's files have no modes. */
#include "system/wasip1/files.h"

enum {
    RIGHT_DATASYNC = 1 << 0,
    RIGHT_LIST = 1 << 14,
    READING_RIGHTS = WASI_RIGHT_READ | RIGHT_LIST,
    WRITING_RIGHTS = WASI_RIGHT_WRITE | RIGHT_DATASYNC | WASI_RIGHT_ALLOCATE | WASI_RIGHT_SET_SIZE,
};

static int flag_if(int flags, int ours, int theirs) {
    return (flags & ours) == ours ? theirs : 0;
}

int __wasi_openat(int dir, const char *path, int flags, mode_t mode) {
    struct place place;
    struct wasi_fdstat parent;
    int engines, answer = __locate(&place, dir, path);
    if (answer || (answer = WASI(fd_fdstat_get, place.dir, &parent)))
        return answer;
    /* Rights are the only sign of the access mode, and some engines refuse more than the parent has. */
    int access = flags & O_ACCMODE;
    uint64_t unwanted = access == O_RDONLY ? WRITING_RIGHTS : access == O_WRONLY ? READING_RIGHTS : 0;
    int how = flag_if(flags, O_CREAT, WASI_OPEN_CREATE) | flag_if(flags, O_EXCL, WASI_OPEN_EXCLUSIVE) |
              flag_if(flags, O_TRUNC, WASI_OPEN_TRUNCATE) | flag_if(flags, O_DIRECTORY, WASI_OPEN_DIRECTORY);
    int state = flag_if(flags, O_APPEND, WASI_FD_APPEND) | flag_if(flags, O_NONBLOCK, WASI_FD_NONBLOCK) |
                flag_if(flags, O_DSYNC, WASI_FD_DSYNC) | flag_if(flags, O_SYNC, WASI_FD_SYNC);
    answer = WASI(path_open, PLACE_AND_LOOKUP(place, !(flags & O_NOFOLLOW)), how,
                  parent.inherited_rights & ~unwanted, parent.inherited_rights, state, &engines);
    if (answer)
        return answer;
    int fd = __add_descriptor(engines, 0);
    if (fd < 0)
        WASI(fd_close, engines);
    else if (flags & O_CLOEXEC)
        __wasi_fcntl(fd, F_SETFD, FD_CLOEXEC);
    return fd;
}

int __wasi_mkdirat(int dir, const char *path, mode_t mode) {
    struct place place;
    return __locate(&place, dir, path) ?: WASI(path_create_directory, PLACE(place));
}

int __wasi_linkat(int old_dir, const char *old_path, int new_dir, const char *new_path, int flags) {
    struct place old, new;
    int answer = __locate(&old, old_dir, old_path) ?: __locate(&new, new_dir, new_path);
    return answer ?: WASI(path_link, PLACE_AND_LOOKUP(old, flags & AT_SYMLINK_FOLLOW), PLACE(new));
}

int __wasi_symlinkat(const char *target, int dir, const char *path) {
    struct place place;
    return __locate(&place, dir, path) ?: WASI(path_symlink, target, strlen(target), PLACE(place));
}

long __wasi_readlinkat(int dir, const char *path, char *buffer, size_t size) {
    struct place place;
    size_t done;
    int answer = __locate(&place, dir, path) ?: WASI(path_readlink, PLACE(place), buffer, size, &done);
    /* node counts a final NUL. */
    return answer ?: (long)strnlen(buffer, done);
}

int __wasi_renameat(int old_dir, const char *old_path, int new_dir, const char *new_path) {
    struct place old, new;
    int answer = __locate(&old, old_dir, old_path) ?: __locate(&new, new_dir, new_path);
    return answer ?: WASI(path_rename, PLACE(old), PLACE(new));
}

int __wasi_unlinkat(int dir, const char *path, int flags) {
    struct place place;
    int answer = __locate(&place, dir, path);
    if (answer)
        return answer;
    return flags & AT_REMOVEDIR ? WASI(path_remove_directory, PLACE(place))
                                : WASI(path_unlink_file, PLACE(place));
}

int __wasi_truncate(const char *path, off_t size) {
    int fd = __wasi_openat(AT_FDCWD, path, O_WRONLY, 0);
    if (fd < 0)
        return fd;
    int answer = __wasi_ftruncate(fd, size);
    __wasi_close(fd);
    return answer;
}
