/* The imports of a library made of twin.wat run on the stack of whoever called it, however deep the calls nest. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

#include "twin.h"

enum { ROUND_BYTES = 2 << 10, LARGE_FRAME_BYTES = 100 << 10, PAGE = 65536 };
enum errand { NONE, ENDLESS = 1000, ENDLESS_WITH_LARGE_FRAMES, OVERFLOW_IN_MODULE, BESIDE_MEMORY };

static uintptr_t caller;
static int unfinished, exhausted;

static __attribute__((noinline)) enum twin_status call(uint32_t errand, uint32_t *answer) {
    volatile char here = 0;
    caller = (uintptr_t)&here;
    enum twin_status status = twin_call_hook(errand, answer);
    assert(here == 0);
    return status;
}

static __attribute__((noinline)) void go_on_for_ever(uint32_t errand) {
    volatile char room[errand == ENDLESS ? 1 : LARGE_FRAME_BYTES];
    room[0] = 0;
    unfinished++;
    exhausted += call(errand, NULL) == TWIN_TRAP_STACK_EXHAUSTED;
    unfinished -= 1 + room[0];
}

/* A small errand is the number of further rounds. */
static uint32_t hook(uint32_t errand) {
    uint32_t answer = 0;
    assert(caller - (uintptr_t)&answer < ROUND_BYTES);
    if (errand == BESIDE_MEMORY)
        answer = ((volatile uint8_t *)twin_memory())[PAGE];
    else if (errand == OVERFLOW_IN_MODULE)
        assert(twin_call_deep() == TWIN_TRAP_STACK_EXHAUSTED);
    else if (errand >= ENDLESS)
        go_on_for_ever(errand);
    else if (errand != NONE)
        assert(call(errand - 1, &answer) == TWIN_OK);
    return answer + 1;
}

static void pair(float a, uint64_t b, double *first, uint32_t *second) {
    *first = a;
    *second = (uint32_t)b;
}

static void nothing(void) {}

static void *check(void *unused) {
    uint32_t answer;
    exhausted = 0;
    assert(call(ENDLESS, NULL) == TWIN_OK && exhausted == 1 && unfinished == 0);
    assert(call(ENDLESS_WITH_LARGE_FRAMES, NULL) == TWIN_OK && exhausted == 2 && unfinished == 0);
    assert(call(OVERFLOW_IN_MODULE, NULL) == TWIN_OK);
    assert(call(BESIDE_MEMORY, NULL) == TWIN_TRAP_MEMORY_BOUNDS);
    assert(call(200, &answer) == TWIN_OK && answer == 201);
    return unused;
}

int main(void) {
    assert(twin_instantiate(&(struct twin_imports){hook, pair, 16, nothing}) == TWIN_OK);
    check(NULL);
    pthread_t thread;
    pthread_attr_t attributes;
    assert(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 512 << 10) == 0);
    assert(pthread_create(&thread, &attributes, check, NULL) == 0 && pthread_join(thread, NULL) == 0);
    puts("checked");
    return 0;
}
