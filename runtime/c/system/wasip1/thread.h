/* The record of the one thread that there is on WASI. */
#pragma once

struct thread {
    struct block_cache cache;
    struct __cleanup *cleanup;
    struct cancel_settings cancel;
    const char *dl_error;
    struct key_value keys[PTHREAD_KEYS_MAX];
};

extern struct thread __only_thread;

static inline struct thread *current_thread(void) {
    return &__only_thread;
}

static inline void *thread_pointer(void) {
    return &__only_thread;
}
