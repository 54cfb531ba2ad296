/* Atomic access to objects that no instruction moves whole, under libatomic's names. One lock guards them all. */
#include <stdbool.h>
#include <string.h>

#include "support/label.h"
#include "system/lock.h"

/* Compilers reserve these names for builtins, so the functions get them through labels. */
void __locked_load(size_t size, void *object, void *result, int order) __asm__(LABEL(__atomic_load));
void __locked_store(size_t size, void *object, void *value, int order) __asm__(LABEL(__atomic_store));
void __locked_exchange(size_t size, void *object, void *value, void *result,
                       int order) __asm__(LABEL(__atomic_exchange));
bool __locked_compare_exchange(size_t size, void *object, void *expected, void *desired, int success_order,
                               int failure_order) __asm__(LABEL(__atomic_compare_exchange));

static struct __lock objects;

void __locked_load(size_t size, void *object, void *result, int order) {
    (void)order;
    __lock(&objects);
    memcpy(result, object, size);
    __unlock(&objects);
}

void __locked_store(size_t size, void *object, void *value, int order) {
    __locked_load(size, value, object, order);
}

void __locked_exchange(size_t size, void *object, void *value, void *result, int order) {
    unsigned char *target = object, *new = value, *old = result;
    (void)order;
    __lock(&objects);
    /* Byte by byte, since the result may replace the value. */
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = target[i];
        target[i] = new[i];
        old[i] = byte;
    }
    __unlock(&objects);
}

bool __locked_compare_exchange(size_t size, void *object, void *expected, void *desired, int success_order,
                               int failure_order) {
    (void)success_order, (void)failure_order;
    __lock(&objects);
    bool equal = memcmp(object, expected, size) == 0;
    memcpy(equal ? object : expected, equal ? desired : object, size);
    __unlock(&objects);
    return equal;
}
