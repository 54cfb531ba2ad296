/* The ways in which a program ends. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "system/lock.h"
#include "system/system.h"
#include "system/unix/kernel.h"

enum { HANDLERS_PER_GROUP = 510, ABORT_STATUS = 127 };

typedef void (*handler)(void);

/* The first group of a list is static, and the others are mapped: atexit does not bring in malloc. */
struct group {
    struct group *older;
    size_t count;
    handler handlers[HANDLERS_PER_GROUP];
};

struct handler_list {
    struct group *newest;
    struct group first;
};

extern const handler __fini_array_start[], __fini_array_end[];

void (*__flush_at_exit)(void);

static struct handler_list exit_handlers, quick_exit_handlers;

/* Set by atexit, so that exit alone does not bring in the list. */
static handler exit_hook;

static struct group *group_with_room(struct handler_list *list) {
    if (!list->newest)
        list->newest = &list->first;
    if (list->newest->count < HANDLERS_PER_GROUP)
        return list->newest;
    struct group *group = mmap(NULL, sizeof *group, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (group == MAP_FAILED)
        return NULL;
    group->older = list->newest;
    return list->newest = group;
}

static int push_handler(struct handler_list *list, handler function) {
    __lock(EXIT_HANDLERS_LOCK);
    struct group *group = group_with_room(list);
    if (group)
        group->handlers[group->count++] = function;
    __unlock(EXIT_HANDLERS_LOCK);
    return group ? 0 : -1;
}

static handler pop_handler(struct handler_list *list) {
    __lock(EXIT_HANDLERS_LOCK);
    while (list->newest && !list->newest->count)
        list->newest = list->newest->older;
    handler function = list->newest ? list->newest->handlers[--list->newest->count] : NULL;
    __unlock(EXIT_HANDLERS_LOCK);
    return function;
}

/* One at a time, because a handler may add another. */
static void run_handlers(struct handler_list *list) {
    for (handler function; (function = pop_handler(list));)
        function();
}

static void run_exit_handlers(void) {
    run_handlers(&exit_handlers);
}

int atexit(handler function) {
    exit_hook = run_exit_handlers;
    return push_handler(&exit_handlers, function);
}

int at_quick_exit(handler function) {
    return push_handler(&quick_exit_handlers, function);
}

void exit(int status) {
    /* Static, so that a destructor that calls exit is not run again. */
    static size_t destructors_run;
    if (exit_hook)
        exit_hook();
    while (__fini_array_end - destructors_run > __fini_array_start)
        (*(__fini_array_end - ++destructors_run))();
    if (exit_hook)
        exit_hook();
    if (__flush_at_exit)
        __flush_at_exit();
    _Exit(status);
}

void quick_exit(int status) {
    run_handlers(&quick_exit_handlers);
    _Exit(status);
}

void abort(void) {
    sigset_t only_abort;
    sigemptyset(&only_abort);
    sigaddset(&only_abort, SIGABRT);
    sigprocmask(SIG_UNBLOCK, &only_abort, NULL);
    raise(SIGABRT);
    /* The signal was ignored, or its handler returned. */
    signal(SIGABRT, SIG_DFL);
    raise(SIGABRT);
    _Exit(ABORT_STATUS);
}

void __abort_with(const char *message) {
    (void)KERNEL(write, STDERR_FILENO, message, strlen(message)); /* which is no cancellation point */
    abort();
}

/* Called by a function whose canary has changed. */
_Noreturn void __stack_chk_fail(void) {
    __abort_with("a buffer on the stack has overflowed\n");
}
