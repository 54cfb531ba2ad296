/* What LLVM calls in code for macOS, in place of the functions that the source names. */
#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "system/lock.h"

int *__error(void) {
    return &errno;
}

void __bzero(void *start, size_t size) {
    memset(start, 0, size);
}

void memset_pattern16(void *start, const void *pattern, size_t size) {
    enum { PATTERN_SIZE = 16 };
    char *next = start;
    for (; size >= PATTERN_SIZE; size -= PATTERN_SIZE, next += PATTERN_SIZE)
        memcpy(next, pattern, PATTERN_SIZE);
    memcpy(next, pattern, size);
}

/* The product, and whether it overflows. */
__int128 __muloti4(__int128 a, __int128 b, int *overflows) {
    __int128 product;
    *overflows = __builtin_mul_overflow(a, b, &product);
    return product;
}

double __exp10(double x) {
    return exp10(x);
}

float __exp10f(float x) {
    return exp10f(x);
}

struct double_pair {
    double sine, cosine;
};

struct double_pair __sincos_stret(double x) {
    struct double_pair pair;
    sincos(x, &pair.sine, &pair.cosine);
    return pair;
}

struct float_pair {
    float sine, cosine;
};

struct float_pair __sincosf_stret(float x) {
    struct float_pair pair;
    sincosf(x, &pair.sine, &pair.cosine);
    return pair;
}

/* A destructor is registered by a constructor. Each has an entry of atexit, which keeps the order. */
static struct destructor {
    void (*function)(void *);
    void *argument;
    struct destructor *older;
} *newest_destructor;

static void run_destructor(void) {
    __lock(DESTRUCTORS_LOCK);
    struct destructor *destructor = newest_destructor;
    newest_destructor = destructor->older;
    __unlock(DESTRUCTORS_LOCK);
    destructor->function(destructor->argument);
}

int __cxa_atexit(void (*function)(void *), void *argument, void *image) {
    struct destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return -1;
    __lock(DESTRUCTORS_LOCK);
    *destructor = (struct destructor){function, argument, newest_destructor};
    int result = atexit(run_destructor);
    if (result == 0)
        newest_destructor = destructor;
    __unlock(DESTRUCTORS_LOCK);
    return result;
}
