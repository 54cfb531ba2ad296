/* What happens around main: arguments, constructors, destructors, and thread-local variables that are too
   large and too aligned for the first thread's static area. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

#include "show.h"

extern char **environ;

static _Thread_local char odd = 3;
static _Thread_local _Alignas(256) long aligned = 77;
static _Thread_local char zeros[100001];

static void *show_variables(void *unused) {
    long *volatile address = &aligned;
    SHOW(odd++);
    SHOW(aligned++);
    SHOW((uintptr_t)address % 256);
    SHOW(zeros[0]++ + zeros[sizeof zeros - 1]++);
    return unused;
}

__attribute__((constructor(200))) static void second(void) {
    puts("second constructor");
}

__attribute__((constructor(101))) static void first(void) {
    show_variables(NULL);
}

__attribute__((destructor(101))) static void last(void) {
    puts("last destructor");
}

__attribute__((destructor(200))) static void next_to_last(void) {
    puts("first destructor");
}

static void handler(void) {
    puts("handler");
}

int main(int argc, char **argv, char **envp) {
    SHOW(argc);
    SHOW(argv[argc] == NULL && envp == environ);
    atexit(handler);
    pthread_t thread;
    pthread_create(&thread, NULL, show_variables, NULL);
    pthread_join(thread, NULL);
    show_variables(NULL);
    return 42;
}
