/* _Atomic objects of every size, the __atomic and __sync builtins, and thread-local variables. */
#include <pthread.h>
#include <stdatomic.h>

#include "show.h"

enum { THREADS = 3, ROUNDS = 5000, ORDER = __ATOMIC_SEQ_CST };

struct pair { short a, b; };
struct triple { long a, b, c; };

static _Atomic unsigned char small;
static _Atomic long count;
static _Atomic double real;
static _Atomic long double extended;
static _Atomic __int128 wide;
static int plain, lock, guarded;
static _Thread_local int own = 5;
static __thread char scratch[100];

static void *work(void *result) {
    for (int i = 0; i < ROUNDS; i++) {
        small++, count -= 2, real += 0.5, extended++, wide += (__int128)1 << 62, own++, scratch[99]++;
        __atomic_fetch_xor(&plain, i, __ATOMIC_RELAXED);
        while (__sync_lock_test_and_set(&lock, 1)) {}
        guarded++;
        __sync_lock_release(&lock);
    }
    *(int *)result = own + scratch[99];
    return 0;
}

int main(void) {
    pthread_t threads[THREADS];
    int results[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, work, &results[i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0), SHOW(results[i]);
    SHOW(small); SHOW(count); SHOW_FLOAT(real); SHOW_FLOAT(extended); SHOW(wide >> 60); SHOW(plain); SHOW(guarded); SHOW(own);

    int length = HIDE(2), rows[2][length], (*_Atomic row)[length] = rows, evaluations = 0;
    atomic_store(&row + evaluations++, rows + 1);
    SHOW(atomic_load(&row + evaluations++ - 1) - rows); SHOW(evaluations);

    _Atomic signed char c = -3;
    _Atomic _Bool flag = 0;
    int array[4], *_Atomic cursor = array;
    SHOW(c--); SHOW(c *= 50); SHOW(c >>= 1); SHOW(c += 1.5); SHOW(flag--); SHOW(flag); SHOW(++cursor - array); SHOW((cursor += 2) - array);

    _Atomic struct pair pair = (struct pair){1, 2};
    _Atomic struct triple triple;
    struct pair seen = {1, 3};
    triple = (struct triple){4, 5, 6};
    SHOW(atomic_compare_exchange_strong(&pair, &seen, ((struct pair){7, 8}))); SHOW(seen.b);
    SHOW(atomic_compare_exchange_strong(&pair, &seen, ((struct pair){7, 8}))); SHOW(atomic_load(&pair).a);
    SHOW(atomic_exchange(&triple, ((struct triple){9})).c); SHOW(atomic_load(&triple).a); SHOW(_Alignof(_Atomic struct pair));

    short s = -6, expected = -6;
    SHOW(__atomic_add_fetch(&s, 1, ORDER)); SHOW(__atomic_fetch_nand(&s, 12, ORDER)); SHOW(__atomic_nand_fetch(&s, 7, ORDER));
    SHOW(__atomic_compare_exchange_n(&s, &expected, 1, 0, ORDER, ORDER)); SHOW(expected); SHOW(__atomic_exchange_n(&s, -2, ORDER));
    SHOW(__sync_val_compare_and_swap(&s, -2, 4)); SHOW(__sync_bool_compare_and_swap(&s, 5, 6)); SHOW(__sync_or_and_fetch(&s, 3));
    SHOW(__sync_fetch_and_sub(&s, 10)); SHOW(__atomic_load_n(&s, ORDER)); SHOW(__atomic_always_lock_free(8, 0));
    __sync_synchronize(), __atomic_signal_fence(ORDER), __atomic_thread_fence(__ATOMIC_ACQUIRE);
    atomic_flag taken = ATOMIC_FLAG_INIT;
    SHOW(atomic_flag_test_and_set(&taken)); SHOW(atomic_flag_test_and_set(&taken));
    atomic_flag_clear(&taken);
    SHOW(atomic_flag_test_and_set(&taken));
}
