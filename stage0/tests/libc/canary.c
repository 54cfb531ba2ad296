/* Prints the canary, read where generated code reads it. With an argument, reports that it has changed. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

extern unsigned long __stack_chk_guard;
void __stack_chk_fail(void);

static unsigned long before_main;

static unsigned long canary(void) {
#if defined __x86_64__ && defined __linux__
    unsigned long value;
    __asm__ volatile("mov %%fs:0x28, %0" : "=r"(value));
    return value;
#else
    return __stack_chk_guard;
#endif
}

__attribute__((constructor)) static void first(void) {
    before_main = canary();
}

static void *check(void *unused) {
    assert(canary() == before_main);
    return NULL;
}

int main(int argc, char **argv) {
    if (argc > 1)
        __stack_chk_fail();
    check(NULL);
#ifndef __wasi__
    pthread_t thread;
    assert(pthread_create(&thread, NULL, check, NULL) == 0 && pthread_join(thread, NULL) == 0);
#endif
    printf("%lx\n", before_main);
}
