/* What stands for a kernel on WASI, beneath the code in system/unix/.

   KERNEL(read, ...) calls __wasi_read, which takes the arguments of POSIX's read, and answers a failure
   with a negated error number. */
#pragma once
#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <time.h>

enum { PAGE_SIZE = 65536 };

#define KERNEL(name, ...) __wasi_##name(__VA_ARGS__)
#define POSIX(...) POSIX_RESULT(KERNEL(__VA_ARGS__))

/* The answer keeps its type, since an offset is wider than a long. */
#define POSIX_RESULT(call) \
    ({ \
        __auto_type wasi_answer = (call); \
        wasi_answer < 0 && wasi_answer >= -LARGEST_ERROR ? fail(-wasi_answer) : wasi_answer; \
    })

/* Sets errno and returns -1. */
static inline int fail(int error) {
    errno = error;
    return -1;
}

/* descriptor.c */
long __wasi_readv(int fd, const struct iovec *buffers, int count);
long __wasi_writev(int fd, const struct iovec *buffers, int count);
long __wasi_preadv(int fd, const struct iovec *buffers, int count, off_t offset);
long __wasi_pwritev(int fd, const struct iovec *buffers, int count, off_t offset);
off_t __wasi_lseek(int fd, off_t offset, int origin);
int __wasi_close(int fd);
int __wasi_fcntl(int fd, int command, long argument);
int __wasi_fsync(int fd);
int __wasi_fdatasync(int fd);
int __wasi_ftruncate(int fd, off_t size);

#define ONE_BUFFER(bytes, size) &(struct iovec){(void *)(bytes), size}, 1
#define __wasi_read(fd, bytes, size) __wasi_readv(fd, ONE_BUFFER(bytes, size))
#define __wasi_write(fd, bytes, size) __wasi_writev(fd, ONE_BUFFER(bytes, size))
#define __wasi_pread(fd, bytes, size, offset) __wasi_preadv(fd, ONE_BUFFER(bytes, size), offset)
#define __wasi_pwrite(fd, bytes, size, offset) __wasi_pwritev(fd, ONE_BUFFER(bytes, size), offset)
#define __wasi_dup(fd) __wasi_fcntl(fd, F_DUPFD, 0)
#define __wasi_fcntl(fd, command, argument) __wasi_fcntl(fd, command, (long)(argument))

/* path.c */
int __wasi_openat(int dir, const char *path, int flags, mode_t mode);
int __wasi_mkdirat(int dir, const char *path, mode_t mode);
int __wasi_linkat(int old_dir, const char *old_path, int new_dir, const char *new_path, int flags);
int __wasi_symlinkat(const char *target, int dir, const char *path);
long __wasi_readlinkat(int dir, const char *path, char *buffer, size_t size);
int __wasi_renameat(int old_dir, const char *old_path, int new_dir, const char *new_path);
int __wasi_unlinkat(int dir, const char *path, int flags);
int __wasi_truncate(const char *path, off_t size);

/* preopens.c */
int __wasi_chdir(const char *path);

/* status.c */
int __wasi_fchmod(int fd, mode_t mode);
int __wasi_utimensat(int dir, const char *path, const struct timespec times[2], int flags);
mode_t __wasi_umask(mode_t mask);

/* clock.c */
int __wasi_clock_gettime(clockid_t clock, struct timespec *now);
int __wasi_clock_getres(clockid_t clock, struct timespec *resolution);
int __wasi_nanosleep(const struct timespec *duration, struct timespec *left);
clock_t __wasi_times(struct tms *used);

/* pages.c */
long __wasi_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);
int __wasi_munmap(void *address, size_t size);
long __wasi_remap(void *start, size_t old_size, size_t new_size);
#define remap __wasi_remap

/* Memory never shrinks, so advice is in vain. But programs count on MADV_DONTNEED to leave zeros. */
#define UNWANTED_PAGES MADV_NORMAL
static inline int __wasi_madvise(void *address, size_t size, int advice) {
    if ((uintptr_t)address % PAGE_SIZE)
        return -EINVAL;
    if (advice == MADV_DONTNEED)
        __builtin_memset(address, 0, (size + PAGE_SIZE - 1) & -(size_t)PAGE_SIZE);
    return 0;
}

/* process.c and signal.c */
int __wasi_sched_yield(void);
int __wasi_uname(struct utsname *names);
int __wasi_kill(pid_t process, int number);

/* The program is the only process, and has no user. */
enum { ONLY_PROCESS = 1, NOBODY = 65534 };
#define __wasi_getpid() ONLY_PROCESS
#define __wasi_getppid() 0
#define __wasi_getpgid(process) ONLY_PROCESS
#define __wasi_getsid(process) ONLY_PROCESS
#define __wasi_getuid() NOBODY
#define __wasi_geteuid() NOBODY
#define __wasi_getgid() NOBODY
#define __wasi_getegid() NOBODY
#define __wasi_getgroups(capacity, groups) 0
#define __wasi_wait4(...) (-ECHILD)
#define __wasi_ioctl(...) (-ENOTTY)

/* What WASI has no counterpart of. */
#define __wasi_execve(...) (-ENOSYS)
#define __wasi_fchdir(...) (-ENOSYS)
#define __wasi_fchown(...) (-ENOSYS)
#define __wasi_fchownat(...) (-ENOSYS)
#define __wasi_flock(...) (-ENOSYS)
#define __wasi_getitimer(...) (-ENOSYS)
#define __wasi_getrusage(...) (-ENOSYS)
#define __wasi_mincore(...) (-ENOSYS)
#define __wasi_mlock(...) (-ENOSYS)
#define __wasi_mprotect(...) (-ENOSYS)
#define __wasi_msync(...) (-ENOSYS)
#define __wasi_munlock(...) (-ENOSYS)
#define __wasi_setitimer(...) (-ENOSYS)
#define __wasi_setpgid(...) (-ENOSYS)
#define __wasi_setpriority(...) (-ENOSYS)
#define __wasi_setsid() (-ENOSYS)
