/* Atomics and thread-local variables: C11's, or for tcc, which has neither, made of POSIX threads. */
#include <pthread.h>
#include <sched.h>

#if defined __TINYC__ || defined __STDC_NO_ATOMICS__
static pthread_mutex_t bl_atomic_lock = PTHREAD_MUTEX_INITIALIZER;

enum bl_update { BL_KEEP, BL_REPLACE, BL_ADD, BL_REPLACE_IF_EQUAL };

static bl_u64 bl_update(enum bl_update update, size_t size, bl_u64 address, bl_u64 expected, bl_u64 value) {
    bl_u64 old = 0;
    pthread_mutex_lock(&bl_atomic_lock);
    memcpy(&old, (void *)address, size);
    value += update == BL_ADD ? old : 0;
    if (update == BL_REPLACE_IF_EQUAL ? memcmp(&old, &expected, size) == 0 : update != BL_KEEP)
        memcpy((void *)address, &value, size);
    pthread_mutex_unlock(&bl_atomic_lock);
    return old;
}

#define bl_atomic_load(type, p) bl_update(BL_KEEP, sizeof(type), p, 0, 0)
#define bl_atomic_store(type, p, x) bl_update(BL_REPLACE, sizeof(type), p, 0, x)
#define bl_atomic_rmw_exchange(type, p, x) bl_update(BL_REPLACE, sizeof(type), p, 0, x)
#define bl_atomic_rmw_add(type, p, x) bl_update(BL_ADD, sizeof(type), p, 0, x)
#define bl_atomic_cas(type, p, expected, x) bl_update(BL_REPLACE_IF_EQUAL, sizeof(type), p, expected, x)
#define bl_fence() (pthread_mutex_lock(&bl_atomic_lock), pthread_mutex_unlock(&bl_atomic_lock))
#define bl_barrier() (void)0
#else
#include <stdatomic.h>

static inline bl_u64 bl_compare_and_swap(size_t size, bl_u64 address, bl_u64 expected, bl_u64 value) {
    bl_u8 byte = (bl_u8)expected;
    bl_u16 half = (bl_u16)expected;
    bl_u32 word = (bl_u32)expected;
    if (size == 1)
        return (void)atomic_compare_exchange_strong((_Atomic bl_u8 *)address, &byte, (bl_u8)value), byte;
    if (size == 2)
        return (void)atomic_compare_exchange_strong((_Atomic bl_u16 *)address, &half, (bl_u16)value), half;
    if (size == 4)
        return (void)atomic_compare_exchange_strong((_Atomic bl_u32 *)address, &word, (bl_u32)value), word;
    return (void)atomic_compare_exchange_strong((_Atomic bl_u64 *)address, &expected, value), expected;
}

#define bl_atomic_load(type, p) atomic_load((_Atomic type *)(p))
#define bl_atomic_store(type, p, x) atomic_store((_Atomic type *)(p), (type)(x))
#define bl_atomic_rmw_exchange(type, p, x) atomic_exchange((_Atomic type *)(p), (type)(x))
#define bl_atomic_rmw_add(type, p, x) atomic_fetch_add((_Atomic type *)(p), (type)(x))
#define bl_atomic_cas(type, p, expected, x) bl_compare_and_swap(sizeof(type), p, expected, x)
#define bl_fence() atomic_thread_fence(memory_order_seq_cst)
#define bl_barrier() atomic_signal_fence(memory_order_seq_cst)
#endif

/* The lock behind atomic objects of other sizes. */
static char bl_libc___threads_started = 1;

static void bl_libc___lock_acquire(bl_u64 lock) {
    while (bl_atomic_rmw_exchange(bl_u32, lock, 1))
        sched_yield();
}

static void bl_libc___lock_release(bl_u64 lock) {
    bl_atomic_store(bl_u32, lock, 0);
}

#ifdef __TINYC__
/* One thread's copy of a variable, which follows it. The variable itself keeps the first value. */
struct bl_thread_copy {
    struct bl_thread_copy *next;
    const void *variable;
    bl_u64 address;
};

static pthread_key_t bl_copies;
static pthread_once_t bl_copies_once = PTHREAD_ONCE_INIT;

static void bl_free_copies(void *first) {
    for (struct bl_thread_copy *copy = first, *next; copy; copy = next) {
        next = copy->next;
        free(copy);
    }
}

static void bl_create_copies(void) {
    if (pthread_key_create(&bl_copies, bl_free_copies) != 0)
        abort();
}

static bl_u64 bl_find_copy(const void *variable, size_t size) {
    pthread_once(&bl_copies_once, bl_create_copies);
    struct bl_thread_copy *first = pthread_getspecific(bl_copies), *copy = first;
    while (copy && copy->variable != variable)
        copy = copy->next;
    if (copy)
        return copy->address;
    bl_u64 alignment = (bl_u64)variable & -(bl_u64)variable;
    if (!(copy = malloc(sizeof *copy + size + alignment)))
        abort();
    *copy = (struct bl_thread_copy){first, variable, ((bl_u64)(copy + 1) + alignment - 1) & -alignment};
    memcpy((void *)copy->address, variable, size);
    pthread_setspecific(bl_copies, copy);
    return copy->address;
}

#define bl_thread_address(variable) bl_find_copy(variable, sizeof variable)
#else
#define bl_thread_address(variable) (bl_u64)variable
#endif
