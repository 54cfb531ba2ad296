/* Two threads count in an object that no instruction moves whole. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { STEPS = 300000 };

static _Atomic struct counter { long count, others[3]; } shared;

static void *count(void *unused) {
    for (int i = 0; i < STEPS; i++) {
        struct counter seen = shared;
        while (!atomic_compare_exchange_strong(&shared, &seen, ((struct counter){seen.count + 1})))
            continue;
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    assert(pthread_create(&thread, NULL, count, NULL) == 0);
    count(NULL);
    assert(pthread_join(thread, NULL) == 0 && atomic_load(&shared).count == 2 * STEPS);
}
