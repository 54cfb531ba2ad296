/* Uses glibc through its macros, inline functions, variables and private names. */
#define _GNU_SOURCE
#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <math.h>
#include <netinet/in.h>
#include <pthread.h>
#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static _Thread_local int per_thread = 7;
static atomic_int total;
static int (*const compare)(const char *, const char *) = strcmp;

static void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vfprintf(stdout, format, list);
    va_end(list);
}

static void cleaned(void *what) { say("%s\n", (char *)what); }

static void *work(void *unused) {
    total += ++per_thread;
    pthread_cleanup_push(cleaned, "cleaned up");
    pthread_exit(unused);
    pthread_cleanup_pop(0);
}

static void leaving(void) { puts("leaving"); }
__attribute__((constructor)) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }

int main(int argc, char **argv) {
    atexit(leaving);
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    say("%d %d\n", total, per_thread);

    char buffer[PATH_MAX];
    snprintf(buffer, sizeof buffer, "%.3f %Lg %d", cos(argc), argc / 8.0L, isnan(log(-argc)) != 0);
    say("%s %d %c %x\n", buffer, isalpha('a') != 0, toupper(argc + 'a'), htons(argc));
    int missing = open("/no/such/file", O_RDONLY);
    say("%d %d %ld\n", missing, errno == ENOENT, strtol("0x20", NULL, 0));

    regex_t pattern;
    regcomp(&pattern, "^a+b$", REG_EXTENDED);
    say("%d %d\n", regexec(&pattern, "aab", 0, NULL, 0), regexec(&pattern, "aac", 0, NULL, 0));

    /* The libc writes these under other names of the same variables. */
    setenv("TZ", "ABC3", 1);
    tzset();
    char **variable = environ;
    while (*variable && compare(*variable, "TZ=ABC3"))
        variable++;
    say("%s %ld %s %d\n", tzname[0], timezone, *variable, !strcmp(program_invocation_name, argv[0]));
    say("%d\n", dlsym(RTLD_DEFAULT, "puts") == (void *)puts);

    __int128 big = (__int128)argc << 100;
    say("%d\n", (int)(big / (argc + 2) % 1000));
    static sigjmp_buf back;
    if (!sigsetjmp(back, 1))
        siglongjmp(back, 1);
}
