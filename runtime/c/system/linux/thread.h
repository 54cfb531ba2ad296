/* A thread's record. It lies on one side of the thread pointer, and the thread's variables on the other. */
#pragma once
#include <signal.h>

enum thread_state { JOINABLE, DETACHED, ENDED };

/* The instructions from a look at a flag up to and including the system call that the flag forbids. */
struct call_window {
    uintptr_t start, end;
};

/* The robust mutexes that a thread holds, as the kernel reads them when the thread dies. */
struct robust_list {
    uintptr_t first; /* 0 until the kernel has been told of the list */
    long word_offset;
    uintptr_t pending;
};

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
    char *stack_top;
    size_t stack_size, guard_size;
    struct thread *next, *previous; /* the ring of the living, under THREADS_LOCK; null in a lone thread */
    char awaits_scheduling, is_cancelled, has_cancelled_creator;
    struct call_window window;
    struct robust_list robust;
    void (*abandon_mutexes)(void);
    struct __cleanup *cleanup;
    struct cancel_settings cancel;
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

static inline int thread_id(pthread_t thread) {
    return __atomic_load_n(&((struct thread *)thread)->id, __ATOMIC_RELAXED);
}

/* Returns the signals that were blocked before. */
static inline unsigned long change_blocked_signals(int how, unsigned long signals) {
    unsigned long before;
    KERNEL(rt_sigprocmask, how, &signals, &before, KERNEL_SIGSET_SIZE);
    return before;
}

/* Blocks all that a program may handle. */
static inline unsigned long block_signals(void) {
    return change_blocked_signals(SIG_BLOCK, ~LIBRARY_SIGNALS);
}

static inline void set_blocked_signals(unsigned long signals) {
    change_blocked_signals(SIG_SETMASK, signals);
}

/* Comes before a thread is started. From then on the locks are real. */
void __prepare_for_threads(void);

void __handle_library_signal(int number, void (*handler)(int, siginfo_t *, void *));

/* What sigqueue sends. */
siginfo_t __queued_signal(int number, union sigval value);

/* Each architecture's machine.c has these two. */

/* Makes the system call, or answers -EINTR if `flag` is set. It first tells `window` where it does that. */
long __call_unless(const char *flag, struct call_window *window, long number, const long words[6]);

/* Where the code that a signal interrupted will go on. */
uintptr_t *__resumption_address(ucontext_t *context);
