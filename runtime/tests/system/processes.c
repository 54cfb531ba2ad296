/* Starting and ending processes, and what a process can learn of itself. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <pwd.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "show.h"

static void show_end(pid_t child) {
    int status;
    waitpid(child, &status, 0);
    printf("exited %d with %d, killed %d by %d\n", WIFEXITED(status), WEXITSTATUS(status),
           WIFSIGNALED(status), WTERMSIG(status));
    fflush(stdout);
}

#define IN_CHILD(...) \
    do { \
        pid_t child = fork(); \
        if (child == 0) { \
            __VA_ARGS__; \
            _exit(99); \
        } \
        show_end(child); \
    } while (0)

static int calls;

static void count_call(void) {
    calls++;
}

static void show_calls(void) {
    SHOW(calls);
}

static void add_handler(void) {
    atexit(count_call);
}

static void exit_with_many_handlers(void) {
    atexit(show_calls);
    atexit(add_handler);
    for (int i = 0; i < 2000; i++)
        atexit(count_call);
    exit(300);
}

static void try_endings(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    IN_CHILD(exit_with_many_handlers());
    IN_CHILD(printf("flushed "); exit(1));
    IN_CHILD(printf("lost "); _Exit(2));
    IN_CHILD(atexit(abort); at_quick_exit(show_calls); at_quick_exit(count_call); quick_exit(3));
    IN_CHILD(signal(SIGABRT, SIG_IGN); abort());
    IN_CHILD(pthread_atfork(count_call, count_call, show_calls); IN_CHILD(); show_calls());
}

static void try_exec(void) {
    int script = creat("script", 0700);
    dprintf(script, "echo script \"$@\"\n");
    close(script);
    close(creat("plain", 0600));
    IN_CHILD(execl("/bin/sh", "sh", "-c", "exit 7", (char *)NULL));
    IN_CHILD(execle("/bin/sh", "sh", "-c", "echo $A", (char *)NULL, (char *[]){"A=given", NULL}));
    IN_CHILD(execlp("echo", "echo", "a", "b", (char *)NULL));
    IN_CHILD(setenv("PATH", "absent::absent", 1); execlp("script", "script", "x", (char *)NULL));
    IN_CHILD(setenv("PATH", ".:absent", 1); SHOW(execlp("plain", "plain", (char *)NULL)));
    SHOW(execvp("", (char *[]){"", NULL}));

    pid_t child;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int fd = 3; fd < 8; fd++)
        posix_spawn_file_actions_addopen(&files, fd, "script", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, 4, 0);
    int error = posix_spawnp(&child, "cat", &files, NULL, (char *[]){"cat", NULL}, environ);
    show_end(child);
    SHOW(error);
    error = posix_spawn(&child, "absent", &files, NULL, (char *[]){"absent", NULL}, environ);
#if defined __GLIBC__ && defined __aarch64__
    /* Under qemu glibc's child shares no memory to report in, and only exits with 127. */
    int status;
    if (error == 0 && wait(&status) == child && WEXITSTATUS(status) == 127)
        error = ENOENT;
#endif
    SHOW(error);
    SHOW(wait(NULL));
}

static void try_locks(void) {
    int fd = open("script", O_RDWR);
    struct flock range = {.l_type = F_WRLCK, .l_start = 2, .l_len = 3}, whole = {.l_type = F_RDLCK};
    SHOW(fcntl(fd, F_SETLK, &range));
    IN_CHILD(SHOW(fcntl(fd, F_SETLK, &whole)); SHOW(lockf(fd, F_TEST, 0)); SHOW(lockf(fd, F_TLOCK, 2));
             fcntl(fd, F_GETLK, &whole); SHOW(whole.l_pid == getppid() ? whole.l_len : 0));
}

static void try_questions(void) {
    static const int names[] = {_SC_PAGESIZE, _SC_CLK_TCK, _SC_OPEN_MAX, _SC_ARG_MAX, _SC_PHYS_PAGES, 9999};
    SHOW(sysconf(_SC_NPROCESSORS_CONF));
    SHOW(pathconf(".", _PC_NAME_MAX));
    SHOW(pathconf("absent", _PC_NAME_MAX));
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        SHOW(sysconf(names[i]));
    SHOW(sysconf(_SC_NPROCESSORS_ONLN) > 0);
    struct utsname system;
    uname(&system);
    SHOW_TEXT(system.machine);
    SHOW_TEXT(getpwuid(0)->pw_name);
    SHOW_TEXT(getpwnam("root")->pw_dir);
    SHOW(getpriority(PRIO_PROCESS, 0));
    SHOW(syscall(SYS_getpid) == getpid());
    SHOW(syscall(SYS_close, -1));
    char noise[2][257] = {0};
    SHOW(getentropy(noise[0], 256) + getentropy(noise[1], 256) + !memcmp(noise[0], noise[1], 256));
    SHOW(getentropy(noise[0], 257));
    SHOW(dlopen("./absent.so", RTLD_NOW) == NULL);
    SHOW(dlerror() != NULL);
    SHOW(dlerror() != NULL);
}

static long nanoseconds(struct timespec time) {
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void try_clocks(void) {
    struct timespec before, between, after;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &before);
    clock_gettime(CLOCK_MONOTONIC, &between);
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &after);
    SHOW(nanoseconds(before) <= nanoseconds(between) && nanoseconds(between) <= nanoseconds(after));
    SHOW(clock_gettime(999, &after));
    SHOW(nanosleep(&(struct timespec){0, -1}, NULL));
    SHOW(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &before, NULL) + usleep(1) + sleep(0));
    struct timeval sum;
    timeradd(&((struct timeval){1, 600000}), &((struct timeval){2, 700000}), &sum);
    SHOW(sum.tv_sec * 10000000 + sum.tv_usec);
}

int main(void) {
    try_endings();
    try_exec();
    try_locks();
    try_questions();
    try_clocks();
}
