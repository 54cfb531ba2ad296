/* Frames that are larger than a thread's whole stack, below which lie a guard page and then other data. */
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4 << 10, STACK = 256 << 10, FRAME = 300 << 10 };

static void *(*volatile fill)(void *, int, size_t) = memset;

static void *fixed(void *size) {
    char buffer[FRAME];
    fill(buffer, 'x', 64);
    return size;
}

static void *variable(void *size) {
    char buffer[(size_t)size];
    fill(buffer, 'x', 64);
    return size;
}

static __attribute__((noinline)) void with_more_arguments(int count, ...) {
    char buffer[FRAME];
    va_list list;
    va_start(list, count);
    fill(buffer, (int)va_arg(list, double), count);
    va_end(list);
}

static void *variadic(void *size) {
    with_more_arguments(64, (double)'x');
    return size;
}

static void try(void *(*work)(void *)) {
    char *data = mmap(NULL, 2 * STACK + PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    mprotect(data + STACK, PAGE, PROT_NONE);
    if (fork() == 0) {
        pthread_t thread;
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstack(&attributes, data + STACK + PAGE, STACK);
        pthread_create(&thread, &attributes, work, (void *)FRAME);
        _exit(pthread_join(thread, NULL));
    }
    int status;
    wait(&status);
    printf("stopped %d, overwritten %d\n", WIFSIGNALED(status), memchr(data, 'x', STACK) != NULL);
}

int main(void) {
    try(fixed);
    try(variable);
    try(variadic);
}
