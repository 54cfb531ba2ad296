/* A thread's record. Each system's thread.h lays it out, and finds it with `current_thread`. */
#pragma once
#include <limits.h>
#include <pthread.h>
#include <stdint.h>

#include "system/malloc/cache.h"
#include "system/unix/kernel.h"

struct key_value {
    void *value;
    unsigned long generation; /* of the key when the value was set */
};

struct cancel_settings {
    char state, type; /* as pthread_setcancelstate and pthread_setcanceltype take them */
};

#ifdef __APPLE__
#include "system/macos/thread.h"
#elif defined __wasi__
#include "system/wasip1/thread.h"
#else
#include "system/linux/thread.h"
#endif

static const pthread_attr_t default_attributes = {
    .__stack_size = 8 << 20,
    .__guard_size = 1, /* rounded up to a page */
};

/* Threads that have not yet called pthread_exit, less one. */
extern int __other_threads;

/* Runs the destructors of the calling thread's keys. */
void __destroy_key_values(void);

/* Runs the calling thread's cleanup handlers and destructors, and ends the program if it is the last. */
void __finish_thread(void);

/* How many forks lie between the program's start and this process. */
extern unsigned __fork_depth;

/* Copies the process, and answers as KERNEL does. */
long __copy_process(void);
