/* What the stand-in for libSystem needs from Linux beyond plain calls of glibc. See bridge.h. */
#define _GNU_SOURCE
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "loader.h"
#include "tables.h"

enum { REFUSED_STATUS = 125, MICROS_PER_SECOND = 1000000 };

const char *thread_template;
size_t thread_template_size;
__attribute__((visibility("hidden"))) _Thread_local char *thread_locals;

/* dyld takes them from malloc too, so they have no more than its alignment. */
void make_thread_locals(void) {
    if (thread_template)
        thread_locals = memcpy(malloc(thread_template_size), thread_template, thread_template_size);
}

/* It spoils the registers that Apple's may, and keeps all others. */
__attribute__((naked)) void find_thread_local(void) {
#ifdef __aarch64__
    __asm__("mrs x16, tpidr_el0\n"
            "add x16, x16, :tprel_hi12:thread_locals\n"
            "ldr x16, [x16, :tprel_lo12_nc:thread_locals]\n"
            "ldr x17, [x0, #16]\n"
            "add x0, x16, x17\n"
            "ret");
#else
    __asm__("mov 16(%rdi), %rdi\n"
            "mov %fs:thread_locals@tpoff, %rax\n"
            "add %rdi, %rax\n"
            "ret");
#endif
}

const struct tables *host_tables(void) {
    return &own_tables;
}

struct thread_state *host_thread(void) {
    static _Thread_local struct thread_state state;
    return &state;
}

struct start {
    void *(*function)(void *);
    void *argument;
};

static void *run_thread(void *argument) {
    struct start start = *(struct start *)argument;
    free(argument);
    make_thread_locals();
    return start.function(start.argument);
}

int host_create_thread(void *result, void *(*function)(void *), void *argument, void *stack,
                       unsigned long size, int is_detached) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    /* Linux may want more than macOS, and then the default size stays. */
    if (stack)
        pthread_attr_setstack(&attributes, stack, size);
    else
        pthread_attr_setstacksize(&attributes, size);
    pthread_attr_setdetachstate(&attributes, is_detached ? PTHREAD_CREATE_DETACHED : PTHREAD_CREATE_JOINABLE);
    struct start *start = malloc(sizeof *start);
    *start = (struct start){function, argument};
    return pthread_create(result, &attributes, run_thread, start);
}

int host_set_action(int number, void *handler, unsigned long mask, int flags) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = flags};
    memcpy(&action.sa_mask, &mask, sizeof mask);
    return sigaction(number, &action, NULL);
}

void host_read_context(const void *context, struct interrupted *registers) {
    const mcontext_t *state = &((const ucontext_t *)context)->uc_mcontext;
#ifdef __aarch64__
    *registers = (struct interrupted){state->pc, state->sp, state->regs[29], state->regs[28]};
#else
    const greg_t *saved = state->gregs;
    *registers = (struct interrupted){saved[REG_RIP], saved[REG_RSP], saved[REG_RBP], saved[REG_R15]};
#endif
}

int host_wait(void *word, unsigned value, unsigned micros) {
    struct timespec timeout = {micros / MICROS_PER_SECOND, micros % MICROS_PER_SECOND * 1000};
    int failed = syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, micros ? &timeout : NULL) < 0;
    return failed && errno != EAGAIN ? errno : 0;
}

int host_wake(void *word, int count) {
    return syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count);
}

void host_refuse(const char *what, const char *name) {
    fprintf(stderr, "loader: %s %s\n", what, name);
    _exit(REFUSED_STATUS);
}
