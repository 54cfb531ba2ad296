/* Addresses that are made from integers, in the ways that programs make them. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

static char anchor[16];
static int elsewhere;

APART uintptr_t hide(uintptr_t number) {
    volatile uintptr_t copy = number;
    return copy;
}

#define TRY(name, address) \
    APART int name(uintptr_t handle, int *plain) { \
        *plain = 1; \
        *(int *)(address) = 2; \
        return *plain; \
    }

static char *through_union(uintptr_t handle) {
    union { char *pointer; uintptr_t number; } both = {anchor};
    both.number += handle;
    return both.pointer;
}

static char *through_memcpy(uintptr_t handle) {
    char *pointer = anchor;
    uintptr_t number;
    memcpy(&number, &pointer, sizeof number);
    number += handle;
    memcpy(&pointer, &number, sizeof number);
    return pointer;
}

TRY(sum, (uintptr_t)anchor + handle)
TRY(swapped, handle + (uintptr_t)anchor)
TRY(difference, (uintptr_t)anchor - -handle)
TRY(as_offset, (char *)handle + (uintptr_t)anchor)
TRY(then_indexed, (char *)((uintptr_t)anchor + handle - 8) + hide(8))
TRY(punned, through_union(handle))
TRY(copied, through_memcpy(handle))

APART int by_name(uintptr_t handle) {
    elsewhere = 1;
    *(int *)((uintptr_t)anchor + handle) = 2;
    return elsewhere;
}

struct relative { intptr_t distance; };

static int *follow(struct relative *link) {
    return (int *)((intptr_t)link + link->distance);
}

APART int self_relative(void) {
    int target = 1, total = 0;
    struct relative link;
    link.distance = hide((intptr_t)&target - (intptr_t)&link);
    for (int round = 0; round < (int)hide(3); round++) {
        total += target;
        *follow(&link) += 10;
    }
    return total;
}

int main(void) {
    int *plain = malloc(sizeof *plain);
    int (*ways[])(uintptr_t, int *) = {sum, swapped, difference, as_offset, then_indexed, punned, copied};
    for (unsigned way = 0; way < sizeof ways / sizeof *ways; way++)
        printf("%d ", ways[way](hide((uintptr_t)plain - (uintptr_t)anchor), plain));
    printf("%d %d\n", by_name(hide((uintptr_t)&elsewhere - (uintptr_t)anchor)), self_relative());
}
