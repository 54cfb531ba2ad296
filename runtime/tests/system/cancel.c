/* Cancelling threads: at each kind of point, at once, not while it is disabled, and with what is cleaned up. */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "show.h"

static sem_t is_ready, never;
static int ends[2];
static FILE *stream;
static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_t first;
static volatile int may_go_on;

static void say(void *text) { puts(text); }
static void unlock(void *unused) { SHOW(pthread_mutex_unlock(&mutex)); }
static void second_run(void) { puts("once runs again"); }

static void in_read(void) { read(ends[0], &(char){0}, 1); }
static void in_stream(void) { fgetc(stream); }
static void in_sleep(void) { sleep(100); }
static void in_poll(void) { poll(NULL, 0, -1); }
static void in_semaphore(void) { sem_wait(&never); }
static void in_join(void) { pthread_join(first, NULL); }
static void in_once(void) { pthread_once(&once, in_sleep); }
static void in_test(void) { for (;;) pthread_testcancel(); }

static void in_sigwait(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    sigwait(&all, &(int){0});
}

static void in_condition(void) {
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(unlock, NULL);
    for (;;)
        pthread_cond_wait(&condition, &mutex);
    pthread_cleanup_pop(0);
}

static void in_loop(void) {
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;)
        (void)may_go_on;
}

static void *run(void *function) {
    pthread_cleanup_push(say, "outer");
    pthread_cleanup_push(say, "inner");
    sem_post(&is_ready);
    ((void (*)(void))function)();
    pthread_cleanup_pop(0);
    pthread_cleanup_pop(0);
    return NULL;
}

static int is_cancelled(void (*function)(void), int micros) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, run, function);
    sem_wait(&is_ready);
    usleep(micros);
    pthread_cancel(thread);
    may_go_on = 1;
    pthread_join(thread, &result);
    may_go_on = 0;
    return result == PTHREAD_CANCELED;
}

static void *defer(void *unused) {
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    sem_post(&is_ready);
    while (!may_go_on)
        usleep(100);
    SHOW(state), SHOW(usleep(1000)), SHOW(pthread_setcancelstate(7, NULL));
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    write(ends[1], "x", 1);
    return NULL;
}

static void *wait_to_be_cancelled(void *unused) {
    in_semaphore();
    return NULL;
}

int main(void) {
    first = pthread_self();
    sem_init(&is_ready, 0, 0), sem_init(&never, 0, 0);
    pipe(ends);
    stream = fdopen(ends[0], "r");
    void (*const places[])(void) = {in_read, in_stream, in_sleep, in_poll, in_semaphore, in_join,
                                    in_once, in_test, in_sigwait, in_condition, in_loop};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        SHOW(i), SHOW(is_cancelled(places[i], 5000));
    SHOW(ftrylockfile(stream)), SHOW(pthread_mutex_trylock(&mutex)), SHOW(pthread_once(&once, second_run));

    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, defer, NULL);
    sem_wait(&is_ready);
    pthread_cancel(thread);
    may_go_on = 1;
    pthread_join(thread, &result);
    SHOW(result == PTHREAD_CANCELED), SHOW(poll(&(struct pollfd){ends[0], POLLIN}, 1, 0));

    /* The request arrives at any moment of the thread's way into its wait. */
    int cancelled = 0;
    for (int round = 0; round < 200; round++) {
        pthread_create(&thread, NULL, wait_to_be_cancelled, NULL);
        for (volatile int spin = 0; spin < round * 200; spin++) {}
        pthread_cancel(thread);
        pthread_join(thread, &result);
        cancelled += result == PTHREAD_CANCELED;
    }
    SHOW(cancelled);
}
