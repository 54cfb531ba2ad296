/* What a child inherits: locks that other threads held, unread input, and fork handlers. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "show.h"

/* A child that hangs is ended after this long. */
enum { PATIENCE_SECONDS = 20 };

static int status_of(void (*function)(void)) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        function();
        exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    return status;
}

static FILE *file;
static char line[16];

static void read_stdin(void) {
    SHOW_TEXT(fgets(line, sizeof line, stdin));
}

static void peek_at_stdin(void) {
    ungetc(getchar(), stdin);
}

static void read_new_stream(void) {
    SHOW_TEXT(fgets(line, sizeof line, fdopen(dup(STDIN_FILENO), "r")));
}

static void read_and_flush(void) {
    read_stdin();
    fflush(stdin);
    _exit(0);
}

static void hand_back_input(void) {
    file = tmpfile();
    fputs("one\ntwo\nthree\nfour\nfive\n", file);
    rewind(file);
    dup2(fileno(file), STDIN_FILENO);
    void (*readers[])(void) = {read_stdin, peek_at_stdin, read_new_stream, read_and_flush};
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++) {
        SHOW(status_of(readers[i]));
        SHOW(lseek(STDIN_FILENO, 0, SEEK_CUR));
    }
}

static sem_t is_inside, may_leave;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void hold_streams(void) {
    flockfile(stdin), flockfile(stderr), flockfile(file);
    sem_post(&is_inside);
    sem_wait(&may_leave);
    funlockfile(stdin), funlockfile(stderr), funlockfile(file);
}

static void *hold_once_and_streams(void *unused) {
    pthread_once(&once, hold_streams);
    return NULL;
}

static void announce(void) {
    puts("the child ran it");
}

static void use_once_and_streams(void) {
    pthread_once(&once, announce);
    SHOW(ferror(stdin) + ferror(stderr) + ferror(file));
}

static void fork_beside_a_holder(void) {
    pthread_t holder;
    sem_init(&is_inside, 0, 0), sem_init(&may_leave, 0, 0);
    pthread_create(&holder, NULL, hold_once_and_streams, NULL);
    sem_wait(&is_inside);
    SHOW(status_of(use_once_and_streams));
    sem_post(&may_leave);
    pthread_join(holder, NULL);
}

static int handler_calls;

static void count_call(void) {
    handler_calls++;
}

static void commands_run_no_handlers(void) {
    pid_t child;
    pthread_atfork(count_call, count_call, abort);
    SHOW(system("exit 3"));
    SHOW(pclose(popen("exit 4", "r")));
    SHOW(posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", NULL}, environ));
    SHOW(wait(NULL) == child);
    SHOW(handler_calls);
}

int main(void) {
    hand_back_input();
    fork_beside_a_holder();
    commands_run_no_handlers();
}
