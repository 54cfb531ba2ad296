/* A thread's record on macOS, which is a thread-local. A pthread_t is libSystem's. */
#pragma once

struct thread {
    struct block_cache cache;
    struct __cleanup *cleanup;
    struct cancel_settings cancel;
    const char *dl_error;
    struct key_value keys[PTHREAD_KEYS_MAX];
};

extern _Thread_local struct thread __thread_record;

static inline struct thread *current_thread(void) {
    return &__thread_record;
}

static inline void *thread_pointer(void) {
    return &__thread_record;
}
