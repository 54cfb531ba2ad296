/* A file's status. WASI knows neither owners nor modes: every file shows as open to its owner, and a mode
   that is set has no effect. */
#include <unistd.h>

#include "system/wasip1/files.h"

mode_t __file_kind(int type) {
    static const unsigned short kinds[] = {
        [WASI_TYPE_BLOCK_DEVICE] = S_IFBLK,     [WASI_TYPE_CHARACTER_DEVICE] = S_IFCHR,
        [WASI_TYPE_DIRECTORY] = S_IFDIR,        [WASI_TYPE_REGULAR_FILE] = S_IFREG,
        [WASI_TYPE_DATAGRAM_SOCKET] = S_IFSOCK, [WASI_TYPE_STREAM_SOCKET] = S_IFSOCK,
        [WASI_TYPE_SYMBOLIC_LINK] = S_IFLNK,
    };
    return type <= WASI_TYPE_SYMBOLIC_LINK ? kinds[type] : 0;
}

static int convert(int answer, const struct wasi_filestat *from, struct stat *to) {
    enum { BLOCK_UNIT = 512, PREFERRED_TRANSFER = 4096 };
    if (answer)
        return fail(-answer);
    *to = (struct stat){
        .st_dev = from->device,
        .st_ino = from->inode,
        .st_nlink = from->links,
        .st_mode = __file_kind(from->type) | S_IRUSR | S_IWUSR |
                   (from->type == WASI_TYPE_DIRECTORY ? S_IXUSR : 0),
        .st_uid = NOBODY,
        .st_gid = NOBODY,
        .st_size = from->size,
        .st_blksize = PREFERRED_TRANSFER,
        .st_blocks = (from->size + BLOCK_UNIT - 1) / BLOCK_UNIT,
        .st_atim = from_nanoseconds(from->accessed),
        .st_mtim = from_nanoseconds(from->modified),
        .st_ctim = from_nanoseconds(from->changed),
    };
    return 0;
}

int fstat(int fd, struct stat *status) {
    struct wasi_filestat raw;
    return convert(WASI(fd_filestat_get, __engine_descriptor(fd), &raw), &raw, status);
}

int fstatat(int dir, const char *path, struct stat *status, int flags) {
    struct place place;
    struct wasi_filestat raw;
    int follows = !(flags & AT_SYMLINK_NOFOLLOW), answer = __locate(&place, dir, path);
    return convert(answer ?: WASI(path_filestat_get, PLACE_AND_LOOKUP(place, follows), &raw), &raw, status);
}

int faccessat(int dir, const char *path, int rights, int flags) {
    struct stat status;
    if (fstatat(dir, path, &status, flags) < 0)
        return -1;
    return (rights & X_OK) && !(status.st_mode & S_IXUSR) ? fail(EACCES) : 0;
}

int fchmodat(int dir, const char *path, mode_t mode, int flags) {
    return faccessat(dir, path, F_OK, flags);
}

int __wasi_fchmod(int fd, mode_t mode) {
    return __engine_descriptor(fd) < 0 ? -EBADF : 0;
}

mode_t __wasi_umask(mode_t mask) {
    static mode_t current = S_IWGRP | S_IWOTH;
    mode_t old = current;
    current = mask & (S_IRWXU | S_IRWXG | S_IRWXO);
    return old;
}

struct new_times {
    uint64_t values[2];
    int which;
};

static int choose_times(struct new_times *chosen, const struct timespec times[2]) {
    static const int given[] = {WASI_SET_ACCESS, WASI_SET_MODIFY};
    static const int present[] = {WASI_SET_ACCESS_NOW, WASI_SET_MODIFY_NOW};
    *chosen = (struct new_times){0};
    for (int i = 0; i < 2; i++) {
        if (!times || times[i].tv_nsec == UTIME_NOW) {
            chosen->which |= present[i];
        } else if (times[i].tv_nsec != UTIME_OMIT) {
            chosen->which |= given[i];
            if (!to_nanoseconds(times[i], &chosen->values[i]))
                return -EINVAL;
        }
    }
    return 0;
}

int futimens(int fd, const struct timespec times[2]) {
    struct new_times new;
    int engines = __engine_descriptor(fd), answer = choose_times(&new, times);
    answer = answer ?: WASI(fd_filestat_set_times, engines, new.values[0], new.values[1], new.which);
    return POSIX_RESULT(answer);
}

int __wasi_utimensat(int dir, const char *path, const struct timespec times[2], int flags) {
    struct new_times new;
    struct place place;
    int follows = !(flags & AT_SYMLINK_NOFOLLOW);
    int answer = choose_times(&new, times) ?: __locate(&place, dir, path);
    return answer ?: WASI(path_filestat_set_times, PLACE_AND_LOOKUP(place, follows), new.values[0],
                          new.values[1], new.which);
}
