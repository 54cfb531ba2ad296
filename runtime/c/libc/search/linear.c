/* Unsorted arrays, and doubly linked queues. */
#define _GNU_SOURCE
#include <search.h>
#include <string.h>

void *lfind(const void *key, const void *array, size_t *count, size_t size,
            int (*compare)(const void *, const void *)) {
    for (size_t i = 0; i < *count; i++)
        if (compare(key, (const char *)array + i * size) == 0)
            return (char *)array + i * size;
    return NULL;
}

void *lsearch(const void *key, void *array, size_t *count, size_t size,
              int (*compare)(const void *, const void *)) {
    return lfind(key, array, count, size, compare) ?: memmove((char *)array + (*count)++ * size, key, size);
}

/* The start of a structure of the program's own. */
struct __attribute__((may_alias)) links {
    struct links *next, *previous;
};

void insque(void *element, void *predecessor) {
    struct links *added = element, *previous = predecessor;
    *added = (struct links){previous ? previous->next : NULL, previous};
    if (added->next)
        added->next->previous = added;
    if (previous)
        previous->next = added;
}

void remque(void *element) {
    const struct links *removed = element;
    if (removed->next)
        removed->next->previous = removed->previous;
    if (removed->previous)
        removed->previous->next = removed->next;
}
