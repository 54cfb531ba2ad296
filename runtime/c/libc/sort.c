/* qsort and bsearch.

   qsort is a merge sort: it makes the fewest calls of the comparison, and it is stable, which programs
   written on Linux have come to rely on. Without memory for merging it is a heap sort. Both take
   O(n log n) steps at worst. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { STACK_SCRATCH_SIZE = 1024 };

struct sorter {
    size_t size;
    int (*compare)(const void *, const void *);
    int (*compare_with)(const void *, const void *, void *); /* used if `compare` is null */
    void *context;
    char *scratch;
};

static inline int is_greater(const struct sorter *sorter, const void *left, const void *right) {
    if (sorter->compare)
        return sorter->compare(left, right) > 0;
    return sorter->compare_with(left, right, sorter->context) > 0;
}

/* Which run gives the next element is unpredictable, so the choice is arithmetic and not a branch. */
static inline __attribute__((always_inline)) void merge(const struct sorter *sorter, char *start,
                                                        char *middle, char *end, size_t size) {
    char *left = start, *right = middle, *merged = sorter->scratch;
    while (left < middle && right < end) {
        size_t from_right = -(size_t)is_greater(sorter, left, right);
        __builtin_memcpy(merged, left + ((right - left) & from_right), size);
        merged += size;
        right += size & from_right;
        left += size & ~from_right;
    }
    /* What remains of the right run is in its place already. */
    for (char *to = right; middle > left;) {
        to -= size, middle -= size;
        __builtin_memcpy(to, middle, size);
    }
    memcpy(start, sorter->scratch, merged - sorter->scratch);
}

/* Recurses as deep as the logarithm of the count. */
static void merge_sort(const struct sorter *sorter, char *start, size_t count) {
    size_t size = sorter->size, half = count / 2;
    char *middle = start + half * size, *end = start + count * size;
    if (half > 1)
        merge_sort(sorter, start, half);
    if (count - half > 1)
        merge_sort(sorter, middle, count - half);
    if (size == sizeof(uint32_t))
        merge(sorter, start, middle, end, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        merge(sorter, start, middle, end, sizeof(uint64_t));
    else
        merge(sorter, start, middle, end, size);
}

static void swap(char *left, char *right, size_t size) {
    for (size_t i = 0; i < size; i++) {
        char held = left[i];
        left[i] = right[i];
        right[i] = held;
    }
}

static void sift_down(const struct sorter *sorter, char *heap, size_t count, size_t parent) {
    size_t size = sorter->size;
    while (parent < count / 2) {
        size_t child = 2 * parent + 1;
        if (child + 1 < count && is_greater(sorter, heap + (child + 1) * size, heap + child * size))
            child++;
        if (!is_greater(sorter, heap + child * size, heap + parent * size))
            return;
        swap(heap + parent * size, heap + child * size, size);
        parent = child;
    }
}

static void heap_sort(const struct sorter *sorter, char *heap, size_t count) {
    for (size_t parent = count / 2; parent-- > 0;)
        sift_down(sorter, heap, count, parent);
    while (--count > 0) {
        swap(heap, heap + count * sorter->size, sorter->size);
        sift_down(sorter, heap, count, 0);
    }
}

static void sort(struct sorter *sorter, void *array, size_t count) {
    if (count < 2 || sorter->size == 0)
        return;
    char stack_scratch[STACK_SCRATCH_SIZE];
    size_t total = count * sorter->size;
    int saved_errno = errno;
    sorter->scratch = total <= sizeof stack_scratch ? stack_scratch : malloc(total);
    errno = saved_errno;
    if (sorter->scratch)
        merge_sort(sorter, array, count);
    else
        heap_sort(sorter, array, count);
    if (sorter->scratch != stack_scratch)
        free(sorter->scratch);
}

void qsort(void *array, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    sort(&(struct sorter){.size = size, .compare = compare}, array, count);
}

void qsort_r(void *array, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
             void *context) {
    sort(&(struct sorter){.size = size, .compare_with = compare, .context = context}, array, count);
}

void *bsearch(const void *key, const void *array, size_t count, size_t size,
              int (*compare)(const void *, const void *)) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        char *element = (char *)array + middle * size;
        int order = compare(key, element);
        if (order == 0)
            return element;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}
