/* The functions of WASI preview 1 that the C library calls. The linker turns these names into imports. */
#pragma once
#include <errno.h>
#include <stddef.h>
#include <sys/uio.h>
#include <time.h>

#include "wasi/abi.h"

#define IMPORT(name, ...) wasi_error __imported_wasi_snapshot_preview1_##name(__VA_ARGS__)

/* Gives zero, or a negated errno value. */
#define WASI(name, ...) __wasi_answer(__imported_wasi_snapshot_preview1_##name(__VA_ARGS__))
int __wasi_answer(wasi_error error);

/* A path is an address and a length. */
#define PATH const char *, size_t

IMPORT(args_sizes_get, size_t *count, size_t *bytes);
IMPORT(args_get, char **list, char *text);
IMPORT(environ_sizes_get, size_t *count, size_t *bytes);
IMPORT(environ_get, char **list, char *text);
IMPORT(clock_res_get, int clock, uint64_t *nanoseconds);
IMPORT(clock_time_get, int clock, uint64_t precision, uint64_t *nanoseconds);
IMPORT(poll_oneoff, const struct wasi_subscription *, struct wasi_event *, size_t count, size_t *fired);
IMPORT(random_get, void *buffer, size_t size);
IMPORT(sched_yield, void);
void __imported_wasi_snapshot_preview1_proc_exit(int status);

IMPORT(fd_close, int);
IMPORT(fd_datasync, int);
IMPORT(fd_fdstat_get, int, struct wasi_fdstat *);
IMPORT(fd_fdstat_set_flags, int, int flags);
IMPORT(fd_filestat_get, int, struct wasi_filestat *);
IMPORT(fd_filestat_set_size, int, uint64_t size);
IMPORT(fd_filestat_set_times, int, uint64_t accessed, uint64_t modified, int which);
IMPORT(fd_pread, int, const struct iovec *, int count, uint64_t offset, size_t *done);
IMPORT(fd_prestat_dir_name, int, char *name, size_t length);
IMPORT(fd_prestat_get, int, struct wasi_prestat *);
IMPORT(fd_pwrite, int, const struct iovec *, int count, uint64_t offset, size_t *done);
IMPORT(fd_read, int, const struct iovec *, int count, size_t *done);
IMPORT(fd_readdir, int, void *buffer, size_t size, uint64_t cookie, size_t *done);
IMPORT(fd_seek, int, int64_t offset, int origin, int64_t *position);
IMPORT(fd_sync, int);
IMPORT(fd_write, int, const struct iovec *, int count, size_t *done);

IMPORT(path_create_directory, int, PATH);
IMPORT(path_filestat_get, int, int lookup, PATH, struct wasi_filestat *);
IMPORT(path_filestat_set_times, int, int lookup, PATH, uint64_t accessed, uint64_t modified, int which);
IMPORT(path_link, int, int lookup, PATH, int, PATH);
IMPORT(path_open, int, int lookup, PATH, int how, uint64_t rights, uint64_t inherited, int flags,
       int *opened);
IMPORT(path_readlink, int, PATH, char *buffer, size_t size, size_t *done);
IMPORT(path_remove_directory, int, PATH);
IMPORT(path_rename, int, PATH, int, PATH);
IMPORT(path_symlink, PATH, int, PATH);
IMPORT(path_unlink_file, int, PATH);

static inline struct timespec from_nanoseconds(uint64_t time) {
    return (struct timespec){time / NANOSECONDS_PER_SECOND, time % NANOSECONDS_PER_SECOND};
}

/* Says whether the time is valid. One that is too far away becomes the last that WASI has. */
static inline int to_nanoseconds(struct timespec time, uint64_t *result) {
    int is_far = time.tv_sec >= INT64_MAX / NANOSECONDS_PER_SECOND;
    *result = is_far ? INT64_MAX : (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
    return time.tv_sec >= 0 && (unsigned long)time.tv_nsec < NANOSECONDS_PER_SECOND;
}
