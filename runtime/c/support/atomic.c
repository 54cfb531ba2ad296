/* Atomic access to objects that no instruction moves whole, under libatomic's names. One lock guards them all. */
#include <stdbool.h>
#include <string.h>

#include "support/label.h"
#include "system/lock.h"

/* It is always taken: beside the system's libc nothing says when a thread starts. */
#define OBJECTS_LOCK (&__locks[ATOMIC_OBJECTS_LOCK].lock)

/* Compilers reserve these names for builtins, so the functions get them through labels. */
void __locked_load(size_t size, void *object, void *result, int order) __asm__(LABEL(__atomic_load));
void __locked_store(size_t size, void *object, void *value, int order) __asm__(LABEL(__atomic_store));
void __locked_exchange(size_t size, void *object, void *value, void *result,
                       int order) __asm__(LABEL(__atomic_exchange));
bool __locked_compare_exchange(size_t size, void *object, void *expected, void *desired, int success_order,
                               int failure_order) __asm__(LABEL(__atomic_compare_exchange));

void __locked_load(size_t size, void *object, void *result, int order) {
    (void)order;
    __lock_acquire(OBJECTS_LOCK);
    memcpy(result, object, size);
    __lock_release(OBJECTS_LOCK);
}

void __locked_store(size_t size, void *object, void *value, int order) {
    __locked_load(size, value, object, order);
}

void __locked_exchange(size_t size, void *object, void *value, void *result, int order) {
    unsigned char *target = object, *new = value, *old = result;
    (void)order;
    __lock_acquire(OBJECTS_LOCK);
    /* Byte by byte, since the result may replace the value. */
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = target[i];
        target[i] = new[i];
        old[i] = byte;
    }
    __lock_release(OBJECTS_LOCK);
}

bool __locked_compare_exchange(size_t size, void *object, void *expected, void *desired, int success_order,
                               int failure_order) {
    (void)success_order, (void)failure_order;
    __lock_acquire(OBJECTS_LOCK);
    bool equal = memcmp(object, expected, size) == 0;
    memcpy(equal ? object : expected, equal ? desired : object, size);
    __lock_release(OBJECTS_LOCK);
    return equal;
}
