/* The POSIX calls on descriptors, paths and processes. */
#pragma once
#include <bits/seek.h>
#include <sys/types.h>

typedef __INTPTR_TYPE__ intptr_t;

#define _POSIX_VERSION 200809L
#define _POSIX_THREADS 200809L
#define _POSIX_TIMERS 200809L
#define _POSIX_MONOTONIC_CLOCK 200809L
#define _POSIX_MAPPED_FILES 200809L
#define _POSIX_FSYNC 200809L
#define _POSIX_SYNCHRONIZED_IO 200809L
#ifdef __linux__
#include <bits/options.h>
#endif

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define F_OK 0
#define X_OK 1
#define W_OK 2
#define R_OK 4
#define F_ULOCK 0
#define F_LOCK 1
#define F_TLOCK 2
#define F_TEST 3

#ifdef __APPLE__
#include <bits/macos/sysconf.h>
#else
#include <bits/sysconf.h>
#endif

extern char **environ;

ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
ssize_t pread(int, void *, size_t, off_t);
ssize_t pwrite(int, const void *, size_t, off_t);
off_t lseek(int, off_t, int);
int close(int);
int dup(int);
int dup2(int, int);
int pipe(int[2]);
int pipe2(int[2], int);
int fsync(int);
int fdatasync(int);
void sync(void);
int ftruncate(int, off_t);
int lockf(int, int, off_t);
int isatty(int);
char *ttyname(int);
pid_t tcgetpgrp(int);
int tcsetpgrp(int, pid_t);

int access(const char *, int);
int faccessat(int, const char *, int, int);
int truncate(const char *, off_t);
int link(const char *, const char *);
int linkat(int, const char *, int, const char *, int);
int symlink(const char *, const char *);
int symlinkat(const char *, int, const char *);
ssize_t readlink(const char *__restrict, char *__restrict, size_t);
ssize_t readlinkat(int, const char *__restrict, char *__restrict, size_t);
int unlink(const char *);
int unlinkat(int, const char *, int);
int rmdir(const char *);
int chown(const char *, uid_t, gid_t);
int lchown(const char *, uid_t, gid_t);
int fchown(int, uid_t, gid_t);
int fchownat(int, const char *, uid_t, gid_t, int);
int chdir(const char *);
int fchdir(int);
char *getcwd(char *, size_t);
long pathconf(const char *, int);
long fpathconf(int, int);

pid_t fork(void);
pid_t vfork(void);
int execve(const char *, char *const[], char *const[]);
int execv(const char *, char *const[]);
int execvp(const char *, char *const[]);
int execvpe(const char *, char *const[], char *const[]);
int execl(const char *, const char *, ...);
int execle(const char *, const char *, ...);
int execlp(const char *, const char *, ...);
_Noreturn void _exit(int);
pid_t getpid(void);
pid_t getppid(void);
pid_t getpgrp(void);
pid_t getpgid(pid_t);
int setpgid(pid_t, pid_t);
pid_t getsid(pid_t);
pid_t setsid(void);
uid_t getuid(void);
uid_t geteuid(void);
gid_t getgid(void);
gid_t getegid(void);
int getgroups(int, gid_t[]);
int nice(int);

unsigned alarm(unsigned);
int pause(void);
unsigned sleep(unsigned);
int usleep(useconds_t);

long sysconf(int);
int getpagesize(void);
int gethostname(char *, size_t);
int getentropy(void *, size_t);
size_t confstr(int, char *, size_t);
void swab(const void *__restrict, void *__restrict, ssize_t);
#ifdef __APPLE__
typedef unsigned char uuid_t[16];

int fsctl(const char *, unsigned long, void *, unsigned);
#else
int dup3(int, int, int);
long syscall(long, ...);
#ifdef _GNU_SOURCE
pid_t gettid(void);
#endif
#endif

#ifdef __linux__
#define _POSIX_VDISABLE 0

int setuid(uid_t);
int seteuid(uid_t);
int setreuid(uid_t, uid_t);
int setgid(gid_t);
int setegid(gid_t);
int setregid(gid_t, gid_t);
pid_t setpgrp(void);
int fexecve(int, char *const[], char *const[]);
int ttyname_r(int, char *, size_t);
char *getlogin(void);
int getlogin_r(char *, size_t);
long gethostid(void);

#if !defined __STRICT_ANSI__ || defined _GNU_SOURCE || defined _DEFAULT_SOURCE || defined _BSD_SOURCE
#define L_SET SEEK_SET
#define L_INCR SEEK_CUR
#define L_XTND SEEK_END

int chroot(const char *);
int daemon(int, int);
int acct(const char *);
int vhangup(void);
int sethostname(const char *, size_t);
int getdomainname(char *, size_t);
int setdomainname(const char *, size_t);
int getdtablesize(void);
void closefrom(int);
char *getpass(const char *);
char *crypt(const char *, const char *);
char *getusershell(void);
void setusershell(void);
void endusershell(void);
useconds_t ualarm(useconds_t, useconds_t);
int brk(void *);
void *sbrk(intptr_t);
#endif

#ifdef _GNU_SOURCE
#define SEEK_DATA 3
#define SEEK_HOLE 4
#define CLOSE_RANGE_UNSHARE (1U << 1)
#define CLOSE_RANGE_CLOEXEC (1U << 2)
#define TEMP_FAILURE_RETRY(call) \
    (__extension__({ \
        long __answer; \
        while ((__answer = (long)(call)) == -1 && errno == EINTR) {} \
        __answer; \
    }))

int setresuid(uid_t, uid_t, uid_t);
int setresgid(gid_t, gid_t, gid_t);
int getresuid(uid_t *, uid_t *, uid_t *);
int getresgid(gid_t *, gid_t *, gid_t *);
int euidaccess(const char *, int);
int eaccess(const char *, int);
char *get_current_dir_name(void);
int syncfs(int);
int close_range(unsigned, unsigned, int);
ssize_t copy_file_range(int, off_t *, int, off_t *, size_t, unsigned);
#endif
#endif

int getopt(int, char *const[], const char *);
extern char *optarg;
extern int optind, opterr, optopt;

#if defined __OPTIMIZE__ && defined _FORTIFY_SOURCE && _FORTIFY_SOURCE > 0
#include <bits/fortify/unistd.h>
#endif
