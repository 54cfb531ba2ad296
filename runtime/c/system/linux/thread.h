/* A thread's record. It lies on one side of the thread pointer, and the thread's variables on the other. */
#pragma once

enum thread_state { JOINABLE, DETACHED, ENDED };

struct thread {
    /* x86-64's ABI fixes where `self` and `canary` are. */
    struct thread *self;
    void *(*function)(void *);
    void *argument;
    void *result;
    int id; /* the kernel's, and 0 once the thread is gone */
    int error;
    uintptr_t canary;

    struct block_cache cache;
    int state; /* an enum thread_state */
    void *mapping; /* holds this record; null for the first thread */
    size_t mapping_size;
    struct __cleanup *cleanup;
    const char *dl_error;
    struct key_value keys[PTHREAD_KEYS_MAX];
};

_Static_assert(offsetof(struct thread, canary) == 0x28, "gcc's stack protector reads %fs:0x28");

static inline struct thread *current_thread(void) {
    return (struct thread *)thread_pointer() - VARIABLES_LIE_ABOVE;
}

static inline void *thread_pointer_of(struct thread *thread) {
    return thread + VARIABLES_LIE_ABOVE;
}

/* The bytes that __place_thread needs. */
size_t __thread_area_size(void);

/* Lays out a record and fresh thread-local variables in zeroed memory. */
struct thread *__place_thread(char *area);
