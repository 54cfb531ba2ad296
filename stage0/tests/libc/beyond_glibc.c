/* What POSIX or C23 asks for and glibc 2.36 does not do, so that it cannot be the reference. */
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A child that hangs is ended after this long. */
enum { PATIENCE_SECONDS = 20, FORKS = 40 };

static void conversions(void) {
    char text[64];
    sprintf(text, "%w8d %w16u %w32x %w64d %wf8d %wf32u", 255, -1, -1, INT64_MIN, 128, UINT_FAST32_MAX);
    assert(!strcmp(text, "-1 65535 ffffffff -9223372036854775808 -128 18446744073709551615"));
    int16_t pair[2] = {0, 7};
    unsigned bits[3];
    assert(sscanf("-2 0b101 11 0", "%w16d %b %b %b", pair, bits, bits + 1, bits + 2) == 4);
    assert(pair[0] == -2 && pair[1] == 7 && bits[0] == 5 && bits[1] == 3 && bits[2] == 0);
    assert(!fopen("file", "w,ccs=UTF-16") && errno == EINVAL && fopen("file", "w,ccs=UTF-8"));
}

static void long_years(void) {
    char text[64];
    strftime(text, sizeof text, "%+4Y %+6Y %+3C %+12F", &(struct tm){.tm_year = 116, .tm_mday = 3});
    assert(!strcmp(text, "2016 +02016 +20 +02016-01-03"));
    strftime(text, sizeof text, "%+4Y %+10F", &(struct tm){.tm_year = 10009 - 1900, .tm_mday = 5});
    assert(!strcmp(text, "+10009 +10009-01-05"));
    strftime(text, sizeof text, "%011F %+5Y", &(struct tm){.tm_year = -123 - 1900, .tm_mday = 1});
    assert(!strcmp(text, "-0123-01-01 -0123"));
}

static void unread_input(void) {
    FILE *file = tmpfile();
    int shared = dup(fileno(file));
    fputs("abcdef", file);
    rewind(file);
    assert(getc(file) == 'a' && fflush(NULL) == 0 && lseek(shared, 0, SEEK_CUR) == 1 && getc(file) == 'b');
    /* What the parent has read ahead is not the child's to hand back. */
    if (fork() == 0)
        exit(0);
    assert(wait(NULL) > 0 && lseek(shared, 0, SEEK_CUR) == 6);
    assert(fclose(file) == 0 && lseek(shared, 0, SEEK_CUR) == 2);
}

static void take_every_lock(void) {
    static _Atomic struct { long words[4]; } large;
    pthread_key_t key;
    large = large;
    random();
    putenv("NAME=value");
    localtime_r(&(time_t){0}, &(struct tm){0});
    pthread_key_create(&key, NULL);
    pthread_key_delete(key);
    fclose(fmemopen(NULL, 5000, "w"));
}

static void *keep_taking_locks(void *unused) {
    for (;;)
        take_every_lock();
}

static void forks_beside_a_busy_thread(void) {
    pthread_t thread;
    assert(pthread_create(&thread, NULL, keep_taking_locks, NULL) == 0);
    for (int i = 0, status; i < FORKS; i++) {
        if (fork() == 0) {
            alarm(PATIENCE_SECONDS);
            take_every_lock();
            exit(0);
        }
        assert(wait(&status) > 0 && status == 0);
    }
}

int main(void) {
    conversions();
    long_years();
    unread_input();
    forks_beside_a_busy_thread();
}
