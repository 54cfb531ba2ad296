/* libSystem's calls on files, descriptors and directories. Apple's headers give each its true name. */
#include <limits.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/select.h>
#include <sys/stdio.h>
#include <sys/uio.h>
#include <termios.h>

#include "translate.h"

#define AT(dir) ((dir) == AT_FDCWD ? (int)TO_LINUX(at_flags, AT_FDCWD, 0) : (dir))
#define AT_FLAGS(flags) FLAGS_TO_LINUX(at_flags, flags)

/* On arm64 this reads the stack. */
#define OPTIONAL(type, last) \
    ({ \
        va_list rest; \
        va_start(rest, last); \
        type value = va_arg(rest, type); \
        va_end(rest); \
        value; \
    })

static int is_too_much(const struct iovec *list, int count) {
    size_t total = 0;
    for (int i = 0; i < count; i++)
        if (list[i].iov_len > INT_MAX || (total += list[i].iov_len) > INT_MAX)
            return 1;
    return 0;
}

ssize_t read(int fd, void *to, size_t size) {
    return size > INT_MAX ? fail(EINVAL) : LONG(read, fd, to, size);
}
ssize_t write(int fd, const void *from, size_t size) {
    return size > INT_MAX ? fail(EINVAL) : LONG(write, fd, from, size);
}
ssize_t pread(int fd, void *to, size_t size, off_t at) {
    return size > INT_MAX ? fail(EINVAL) : LONG(pread, fd, to, size, at);
}
ssize_t readv(int fd, const struct iovec *list, int count) {
    return is_too_much(list, count) ? fail(EINVAL) : LONG(readv, fd, list, count);
}
ssize_t writev(int fd, const struct iovec *list, int count) {
    return is_too_much(list, count) ? fail(EINVAL) : LONG(writev, fd, list, count);
}
ssize_t preadv(int fd, const struct iovec *list, int count, off_t at) {
    return is_too_much(list, count) ? fail(EINVAL) : LONG(preadv, fd, list, count, at);
}
off_t lseek(int fd, off_t offset, int origin) { return LONG(lseek, fd, offset, origin); }
int close(int fd) { return INT(close, fd); }
int dup(int fd) { return INT(dup, fd); }
int dup2(int from, int to) { return INT(dup2, from, to); }
int pipe(int ends[2]) { return INT(pipe, ends); }
int flock(int fd, int operation) { return INT(flock, fd, operation); }
int fsync(int fd) { return INT(fsync, fd); }
int fdatasync(int fd) { return INT(fdatasync, fd); }
void sync(void) { LINUX(sync); }
int ftruncate(int fd, off_t size) { return INT(ftruncate, fd, size); }
int truncate(const char *path, off_t size) { return INT(truncate, path, size); }
int chdir(const char *path) { return INT(chdir, path); }
int fchdir(int fd) { return INT(fchdir, fd); }
char *getcwd(char *buffer, size_t size) { return finish_pointer(LINUX(getcwd, buffer, size)); }
mode_t umask(mode_t mask) { return INT(umask, mask); }
int fchmod(int fd, mode_t mode) { return INT(fchmod, fd, mode); }
int fchown(int fd, uid_t user, gid_t group) { return INT(fchown, fd, user, group); }
int mkfifo(const char *path, mode_t mode) { return INT(mkfifo, path, mode); }
int mknod(const char *path, mode_t mode, dev_t device) { return INT(mknod, path, mode, (long)device); }
int mkdirat(int dir, const char *path, mode_t mode) { return INT(mkdirat, AT(dir), path, mode); }
int symlinkat(const char *text, int dir, const char *path) { return INT(symlinkat, text, AT(dir), path); }
int isatty(int fd) { return finish((int)LINUX(isatty, fd) ? 1 : -1) == 1; }
char *ttyname(int fd) { return finish_pointer(LINUX(ttyname, fd)); }
int tcdrain(int fd) { return INT(tcdrain, fd); }

int tcgetattr(int fd, struct termios *modes) {
    if (isatty(fd))
        host_refuse("the stand-in does not emulate", "terminals");
    return -1;
}

NOT_EMULATED(tcsetattr)
NOT_EMULATED(tcflush)
NOT_EMULATED(fsctl)

/* Unlike Linux's, it writes at the offset even if the file is open for appending. */
ssize_t pwritev(int fd, const struct iovec *list, int count, off_t at) {
    if (is_too_much(list, count))
        return fail(EINVAL);
    int flags = fcntl(fd, F_GETFL), appends = flags >= 0 && (flags & O_APPEND);
    if (appends)
        fcntl(fd, F_SETFL, flags & ~O_APPEND);
    ssize_t written = LONG(pwritev, fd, list, count, at);
    if (appends)
        fcntl(fd, F_SETFL, flags);
    return written;
}

ssize_t pwrite(int fd, const void *from, size_t size, off_t at) {
    return pwritev(fd, &(struct iovec){(void *)from, size}, 1, at);
}

int openat(int dir, const char *path, int flags, ...) {
    return INT(openat, AT(dir), path, FLAGS_TO_LINUX(open_flags, flags),
               flags & O_CREAT ? OPTIONAL(int, flags) : 0);
}

ssize_t readlinkat(int dir, const char *path, char *to, size_t size) {
    return LONG(readlinkat, AT(dir), path, to, size);
}

int linkat(int old_dir, const char *old_path, int dir, const char *path, int flags) {
    return INT(linkat, AT(old_dir), old_path, AT(dir), path, AT_FLAGS(flags));
}

int renameat(int old_dir, const char *old_path, int dir, const char *path) {
    return INT(renameat, AT(old_dir), old_path, AT(dir), path);
}

int unlinkat(int dir, const char *path, int flags) {
    int result = INT(unlinkat, AT(dir), path, AT_FLAGS(flags));
    return result < 0 && errno == EISDIR ? fail(EPERM) : result;
}

int faccessat(int dir, const char *path, int rights, int flags) {
    return INT(faccessat, AT(dir), path, rights, AT_FLAGS(flags));
}

int fchmodat(int dir, const char *path, mode_t mode, int flags) {
    return INT(fchmodat, AT(dir), path, mode, AT_FLAGS(flags));
}

int fchownat(int dir, const char *path, uid_t user, gid_t group, int flags) {
    return INT(fchownat, AT(dir), path, user, group, AT_FLAGS(flags));
}

static struct timespec *linux_times(const struct timespec times[2], struct timespec copy[2]) {
    for (int i = 0; times && i < 2; i++)
        copy[i] = (struct timespec){times[i].tv_sec, TO_LINUX(special_times, times[i].tv_nsec,
                                                              times[i].tv_nsec)};
    return times ? copy : NULL;
}

int utimensat(int dir, const char *path, const struct timespec times[2], int flags) {
    return INT(utimensat, AT(dir), path, linux_times(times, (struct timespec[2]){0}), AT_FLAGS(flags));
}

int futimens(int fd, const struct timespec times[2]) {
    return INT(futimens, fd, linux_times(times, (struct timespec[2]){0}));
}

/* Makes a call whose last argument is `theirs`, and fills all of `*ours` from that. */
#define FILL(layout, ours, ...) \
    ({ \
        linux_buffer theirs; \
        int result = INT(__VA_ARGS__); \
        if (result == 0) \
            COPY_TO_DARWIN(layout, memset(ours, 0, sizeof *ours), theirs); \
        result; \
    })

int fstatat(int dir, const char *path, struct stat *status, int flags) {
    return FILL(stat, status, fstatat, AT(dir), path, theirs, AT_FLAGS(flags));
}

int fstat(int fd, struct stat *status) { return FILL(stat, status, fstat, fd, theirs); }
int statvfs(const char *path, struct statvfs *status) { return FILL(statvfs, status, statvfs, path, theirs); }
int fstatvfs(int fd, struct statvfs *status) { return FILL(statvfs, status, fstatvfs, fd, theirs); }

static int describe_volume(int result, const struct statvfs *volume, struct statfs *status) {
    if (result == 0)
        *status = (struct statfs){.f_bsize = volume->f_frsize, .f_blocks = volume->f_blocks,
                                  .f_bfree = volume->f_bfree, .f_flags = MNT_LOCAL, .f_fstypename = "apfs"};
    return result;
}

int statfs(const char *path, struct statfs *status) {
    struct statvfs volume;
    return describe_volume(statvfs(path, &volume), &volume, status);
}

int fstatfs(int fd, struct statfs *status) {
    struct statvfs volume;
    return describe_volume(fstatvfs(fd, &volume), &volume, status);
}

static int lock_range(int fd, int command, struct flock *range) {
    linux_buffer theirs = {0};
    struct flock copy = *range;
    copy.l_type = TO_LINUX(lock_types, range->l_type, -1);
    COPY_TO_LINUX(flock, theirs, &copy);
    int result = INT(fcntl, fd, TO_LINUX(commands, command, -1), theirs);
    if (result == 0 && command == F_GETLK) {
        COPY_TO_DARWIN(flock, range, theirs);
        range->l_type = TO_DARWIN(lock_types, range->l_type, -1);
    }
    return result;
}

int fcntl(int fd, int command, ...) {
    if (command == F_GETLK || command == F_SETLK || command == F_SETLKW)
        return lock_range(fd, command, OPTIONAL(struct flock *, command));
    if (command == F_FULLFSYNC)
        return fsync(fd);
    long argument = OPTIONAL(int, command);
    if (command == F_SETFL)
        argument = FLAGS_TO_LINUX(open_flags, argument);
    int result = INT(fcntl, fd, TO_LINUX(commands, command, -1), argument);
    return command == F_GETFL && result >= 0 ? FLAGS_TO_DARWIN(open_flags, result) : result;
}

int ioctl(int fd, unsigned long request, ...) {
    return INT(ioctl, fd, TO_LINUX(requests, request, 0), OPTIONAL(void *, request));
}

struct stream {
    long theirs;
    struct dirent entry;
};

static DIR *wrap_stream(long theirs) {
    if (!finish_pointer(theirs))
        return NULL;
    struct stream *stream = (void *)LINUX(malloc, sizeof *stream);
    stream->theirs = theirs;
    return (DIR *)stream;
}

#define THEIRS(stream) (((struct stream *)(stream))->theirs)

DIR *opendir(const char *path) { return wrap_stream(LINUX(opendir, path)); }
DIR *fdopendir(int fd) { return wrap_stream(LINUX(fdopendir, fd)); }
long telldir(DIR *stream) { return LONG(telldir, THEIRS(stream)); }
void seekdir(DIR *stream, long position) { LINUX(seekdir, THEIRS(stream), position); }
void rewinddir(DIR *stream) { LINUX(rewinddir, THEIRS(stream)); }
int (dirfd)(DIR *stream) { return INT(dirfd, THEIRS(stream)); }

int closedir(DIR *stream) {
    int result = INT(closedir, THEIRS(stream));
    LINUX(free, stream);
    return result;
}

struct dirent *readdir(DIR *stream) {
    *linux_errno() = 0;
    void *theirs = (void *)LINUX(readdir, THEIRS(stream));
    if (!theirs)
        return *linux_errno() ? finish_pointer(0) : NULL;
    struct dirent *entry = &((struct stream *)stream)->entry;
    COPY_TO_DARWIN(dirent, entry, theirs);
    entry->d_namlen = strlen(entry->d_name);
    entry->d_reclen = (offsetof(struct dirent, d_name) + entry->d_namlen + 8) / 8 * 8;
    return entry;
}

/* As Darwin's, it calls a device invalid. */
int poll(struct pollfd *fds, nfds_t count, int milliseconds) {
    struct pollfd theirs[count + 1];
    int devices = 0;
    for (nfds_t i = 0; i < count; i++) {
        struct stat status;
        int is_device = fds[i].fd >= 0 && fstat(fds[i].fd, &status) == 0 && S_ISCHR(status.st_mode);
        theirs[i] = (struct pollfd){is_device ? -1 : fds[i].fd, FLAGS_TO_LINUX(poll_events, fds[i].events)};
        fds[i].revents = is_device ? POLLNVAL : 0;
        devices += is_device;
    }
    int ready = INT(poll, theirs, (long)count, devices ? 0 : milliseconds);
    for (nfds_t i = 0; ready > 0 && i < count; i++)
        fds[i].revents |= FLAGS_TO_DARWIN(poll_events, theirs[i].revents);
    return ready < 0 ? ready : ready + devices;
}

int pselect(int count, fd_set *in, fd_set *out, fd_set *urgent, const struct timespec *timeout,
            const sigset_t *mask) {
    linux_buffer theirs = {mask ? linux_mask(*mask) : 0};
    return INT(pselect, count, in, out, urgent, timeout, mask ? theirs : NULL);
}

int select(int count, fd_set *in, fd_set *out, fd_set *urgent, struct timeval *timeout) {
    if (!timeout)
        return pselect(count, in, out, urgent, NULL, NULL);
    return pselect(count, in, out, urgent, &(struct timespec){timeout->tv_sec, timeout->tv_usec * 1000L},
                   NULL);
}
