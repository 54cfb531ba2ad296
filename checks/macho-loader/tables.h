/* The names whose values or places differ between the systems. See bridge.h. */
#pragma once
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bridge.h"

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#define O_PATH O_EXEC
#define SI_TKILL SI_USER
#endif

#define CONSTANTS(...) {sizeof((long[]){__VA_ARGS__}) / sizeof(long), {__VA_ARGS__}}
#define LAYOUT(...) {sizeof((int[][2]){__VA_ARGS__}) / sizeof(int[2]), {__VA_ARGS__}}
#define FIELD(type, name) {offsetof(type, name), sizeof(((type *)0)->name)}
#define STAT(name) FIELD(struct stat, name)
#define VOLUME(name) FIELD(struct statvfs, name)
#define LOCK(name) FIELD(struct flock, name)
#define INFO(name) FIELD(siginfo_t, name)
#define USER(name) FIELD(struct passwd, name)

static const struct tables own_tables = {
    .errors = CONSTANTS(EPERM, ENOENT, ESRCH, EINTR, EIO, ENXIO, E2BIG, ENOEXEC, EBADF, ECHILD, EAGAIN,
                        ENOMEM, EACCES, EFAULT, EBUSY, EEXIST, EXDEV, ENODEV, ENOTDIR, EISDIR, EINVAL, ENFILE,
                        EMFILE, ENOTTY, ETXTBSY, EFBIG, ENOSPC, ESPIPE, EROFS, EMLINK, EPIPE, ERANGE, EDEADLK,
                        ENAMETOOLONG, ENOLCK, ENOSYS, ENOTEMPTY, ELOOP, EOVERFLOW, ENOTSUP, ETIMEDOUT,
                        EDQUOT),
    .signals = CONSTANTS(0, SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL,
                         SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGCHLD, SIGCONT, SIGSTOP,
                         SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGWINCH,
                         SIGIO, SIGSYS),
    .open_flags = CONSTANTS(O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_NOCTTY, O_TRUNC, O_APPEND, O_NONBLOCK,
                            O_DSYNC, O_SYNC, O_CLOEXEC, O_DIRECTORY, O_NOFOLLOW, O_PATH),
    .at_flags = CONSTANTS(AT_SYMLINK_NOFOLLOW, AT_SYMLINK_FOLLOW, AT_REMOVEDIR, AT_EACCESS, AT_FDCWD),
    .commands = CONSTANTS(F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK,
                          F_SETLKW),
    .lock_types = CONSTANTS(F_RDLCK, F_WRLCK, F_UNLCK),
    .map_flags = CONSTANTS(MAP_SHARED, MAP_PRIVATE, MAP_FIXED, MAP_ANON, MAP_NORESERVE),
    .sync_flags = CONSTANTS(MS_ASYNC, MS_INVALIDATE, MS_SYNC),
    .advice = CONSTANTS(MADV_NORMAL, MADV_RANDOM, MADV_SEQUENTIAL, MADV_WILLNEED, MADV_FREE),
    .clocks = CONSTANTS(CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_PROCESS_CPUTIME_ID,
                        CLOCK_THREAD_CPUTIME_ID),
    .special_times = CONSTANTS(UTIME_NOW, UTIME_OMIT),
    .action_flags = CONSTANTS(SA_NOCLDSTOP, SA_NOCLDWAIT, SA_SIGINFO, SA_ONSTACK, SA_RESTART, SA_NODEFER,
                              SA_RESETHAND),
    .mask_changes = CONSTANTS(SIG_BLOCK, SIG_UNBLOCK, SIG_SETMASK),
    .stack_flags = CONSTANTS(SS_ONSTACK, SS_DISABLE),
    .signal_codes = CONSTANTS(SI_USER, SI_TKILL, SI_QUEUE),
    .limits = CONSTANTS(RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_CORE, RLIMIT_AS,
                        RLIMIT_MEMLOCK, RLIMIT_NPROC, RLIMIT_NOFILE),
    .questions = CONSTANTS(_SC_ARG_MAX, _SC_CLK_TCK, _SC_NGROUPS_MAX, _SC_OPEN_MAX, _SC_VERSION, _SC_LINE_MAX,
                           _SC_IOV_MAX, _SC_NPROCESSORS_CONF, _SC_NPROCESSORS_ONLN, _SC_GETPW_R_SIZE_MAX,
                           _SC_HOST_NAME_MAX, _SC_THREAD_STACK_MIN, _SC_PHYS_PAGES),
    .wait_flags = CONSTANTS(WNOHANG, WUNTRACED, WSTOPPED, WEXITED, WCONTINUED, WNOWAIT),
    .requests = CONSTANTS(TIOCGWINSZ, TIOCSWINSZ, TIOCGPGRP, TIOCSPGRP, FIONREAD, FIONBIO),
    .poll_events = CONSTANTS(POLLIN, POLLPRI, POLLOUT, POLLERR, POLLHUP, POLLNVAL),

    .stat = LAYOUT(STAT(st_dev), STAT(st_ino), STAT(st_mode), STAT(st_nlink), STAT(st_uid), STAT(st_gid),
                   STAT(st_rdev), STAT(st_size), STAT(st_blksize), STAT(st_blocks), STAT(st_atim),
                   STAT(st_mtim), STAT(st_ctim)),
    .dirent = LAYOUT(FIELD(struct dirent, d_ino), FIELD(struct dirent, d_type), FIELD(struct dirent, d_name)),
    .flock = LAYOUT(LOCK(l_type), LOCK(l_whence), LOCK(l_start), LOCK(l_len), LOCK(l_pid)),
    .statvfs = LAYOUT(VOLUME(f_bsize), VOLUME(f_frsize), VOLUME(f_blocks), VOLUME(f_bfree), VOLUME(f_bavail),
                      VOLUME(f_files), VOLUME(f_ffree), VOLUME(f_favail), VOLUME(f_fsid), VOLUME(f_namemax)),
    .timeval = LAYOUT(FIELD(struct timeval, tv_sec), FIELD(struct timeval, tv_usec)),
    .siginfo = LAYOUT(INFO(si_signo), INFO(si_code), INFO(si_pid), INFO(si_uid), INFO(si_status),
                      INFO(si_addr)),
    .stack = LAYOUT(FIELD(stack_t, ss_sp), FIELD(stack_t, ss_size), FIELD(stack_t, ss_flags)),
    .passwd = LAYOUT(USER(pw_name), USER(pw_passwd), USER(pw_uid), USER(pw_gid), USER(pw_gecos), USER(pw_dir),
                     USER(pw_shell)),
};
