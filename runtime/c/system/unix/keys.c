/* Thread-specific data. Making or deleting a key advances its generation, which is odd while the key
   exists. A value set under another generation reads as null, so deleting visits no threads. */
#include <pthread.h>

#include "system/lock.h"
#include "system/unix/thread.h"

static struct {
    unsigned long generation;
    void (*destructor)(void *);
} keys[PTHREAD_KEYS_MAX];

static int exists(pthread_key_t key) {
    return key < PTHREAD_KEYS_MAX && keys[key].generation % 2;
}

int pthread_key_create(pthread_key_t *result, void (*destructor)(void *)) {
    __lock(KEYS_LOCK);
    pthread_key_t key = 0;
    while (exists(key))
        key++;
    if (key < PTHREAD_KEYS_MAX) {
        keys[key].destructor = destructor;
        keys[key].generation++;
        *result = key;
    }
    __unlock(KEYS_LOCK);
    return key < PTHREAD_KEYS_MAX ? 0 : EAGAIN;
}

int pthread_key_delete(pthread_key_t key) {
    __lock(KEYS_LOCK);
    int existed = exists(key);
    if (existed)
        keys[key].generation++;
    __unlock(KEYS_LOCK);
    return existed ? 0 : EINVAL;
}

void *pthread_getspecific(pthread_key_t key) {
    if (key >= PTHREAD_KEYS_MAX)
        return NULL;
    const struct key_value *slot = &current_thread()->keys[key];
    return slot->generation == keys[key].generation ? slot->value : NULL;
}

int pthread_setspecific(pthread_key_t key, const void *value) {
    if (!exists(key))
        return EINVAL;
    current_thread()->keys[key] = (struct key_value){(void *)value, keys[key].generation};
    return 0;
}

void __destroy_key_values(void) {
    int ran_any = 1; /* a destructor may set a value again */
    for (int round = 0; ran_any && round < PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
        ran_any = 0;
        for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
            void *value = pthread_getspecific(key);
            void (*destructor)(void *) = keys[key].destructor;
            if (value && destructor) {
                current_thread()->keys[key].value = NULL;
                destructor(value);
                ran_any = 1;
            }
        }
    }
}
