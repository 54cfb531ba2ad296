/* The smaller calls on files, processes and limits that shells and utilities make. */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ulimit.h>
#include <unistd.h>

#include "show.h"

static void files(void) {
    struct stat status;
    SHOW(mkdir("folder", 0700));
    int dir = open("folder", O_RDONLY), fd = openat(dir, "file", O_RDWR | O_CREAT, 0600), ends[2];
    SHOW(mkfifoat(dir, "fifo", 0600)), SHOW(mknodat(dir, "fifo", S_IFREG, 0)), SHOW(symlink("folder", "link"));
    SHOW(lchmod("link", 0755)), SHOW(lchmod("folder/file", 0640)), SHOW(lchmod("absent", 0));
    SHOW(lutimes("link", (struct timeval[]){{1, 0}, {2, 0}})), lstat("link", &status), SHOW(status.st_mtime);
    SHOW(futimesat(dir, "file", (struct timeval[]){{1, 0}, {3, 0}})), fstat(fd, &status), SHOW(status.st_mtime);
    SHOW(status.st_mode & ALLPERMS), SHOW(eaccess("folder/file", R_OK)), SHOW(euidaccess("folder/file", X_OK));

    DIR *stream = opendir("folder");
    int letters = 0;
    for (struct dirent copy, *entry; readdir_r(stream, &copy, &entry) == 0 && entry;)
        letters += strlen(copy.d_name);
    SHOW(letters);
    struct dirent **entries;
    close(creat("v10", 0600)), close(creat("v9", 0600));
    int count = scandir(".", &entries, NULL, versionsort);
    SHOW_TEXT(entries[count - 1]->d_name);

    char text[8] = "";
    int memory = memfd_create("test", MFD_ALLOW_SEALING);
    SHOW(fallocate(memory, 0, 0, 5)), SHOW(lseek(memory, 0, SEEK_HOLE) <= 5), SHOW(pipe(ends));
    SHOW(write(ends[1], "abcde", 5)), SHOW(splice(ends[0], NULL, memory, &(off_t){0}, 5, 0));
    SHOW(fcntl(memory, F_ADD_SEALS, F_SEAL_WRITE)), SHOW(write(memory, "x", 1)), SHOW(pread(memory, text, 7, 0));
    swab("1234", text, 3), SHOW_TEXT(text), SHOW(fcntl(ends[0], F_SETPIPE_SZ, 1 << 17));
    SHOW(dup2(fd, 50)), closefrom(50), SHOW(close(50));
}

static void processes(void) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    short flags;
    int status;
    posix_spawn_file_actions_init(&actions), posix_spawnattr_init(&attributes);
    SHOW(posix_spawn_file_actions_addchdir_np(&actions, "folder"));
    SHOW(posix_spawnattr_setflags(&attributes, POSIX_SPAWN_RESETIDS | POSIX_SPAWN_SETSCHEDULER));
    posix_spawnattr_getflags(&attributes, &flags), SHOW(flags);
    int error = posix_spawnp(NULL, "sh", &actions, &attributes, (char *[]){"sh", "-c", "echo *; exit 3", NULL}, environ);
    wait3(&status, 0, NULL), SHOW(error), SHOW(status == W_EXITCODE(3, 0));

    int ends[2];
    char text[8] = "";
    pipe(ends);
    if (fork() == 0)
        _exit(daemon(0, 0) || dprintf(ends[1], "%s %d", getcwd(NULL, 0), getsid(0) == getpid()));
    wait(&status), SHOW(status), read(ends[0], text, sizeof text), SHOW_TEXT(text);
    SHOW(fexecve(ends[0], (char *[]){"a", NULL}, environ));
}

static void limits(void) {
    static const int names[] = {
        _SC_CHILD_MAX, _SC_JOB_CONTROL, _SC_VERSION, _SC_THREADS, _SC_TIMERS, _SC_RE_DUP_MAX, _SC_LOGIN_NAME_MAX,
        _SC_GETGR_R_SIZE_MAX, _SC_XOPEN_VERSION, _SC_SYMLOOP_MAX, _SC_TRACE, _SC_NZERO, 9999};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        SHOW(names[i]), SHOW(sysconf(names[i]));
    SHOW(pathconf(".", _PC_VDISABLE)), SHOW(pathconf(".", _PC_NO_TRUNC)), SHOW(pathconf(".", _PC_SYMLINK_MAX));
    char text[5];
    SHOW(confstr(_CS_PATH, text, sizeof text)), SHOW_TEXT(text), SHOW(confstr(-1, NULL, 0));
    struct rlimit limit;
    SHOW(ulimit(UL_SETFSIZE, 100000L)), SHOW(prlimit(0, RLIMIT_FSIZE, NULL, &limit)), SHOW(limit.rlim_cur);
    SHOW(getdtablesize() == sysconf(_SC_OPEN_MAX)), SHOW(ualarm(900000, 0)), SHOW(ualarm(0, 0) > 0);
    clockid_t clock;
    SHOW(clock_getcpuclockid(0, &clock)), SHOW(clock_gettime(clock, &(struct timespec){0}));
    char *start = sbrk(4096);
    start[4095] = 1, SHOW((char *)sbrk(0) - start);
}

int main(void) {
    files(), processes(), limits();
}
