/* Writes as many bytes as the second argument says, in the way that the first chooses. */
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline)) static

APART void fill(volatile void *start, int count) {
    for (volatile char *at = start; count--;)
        *at++ = 'x';
}

APART int buffer(int count) {
    char bytes[16];
    return fill(bytes, count), 1;
}

APART int numbers(int count) {
    int values[4];
    return fill(values, count), 1;
}

APART int growing(int count, int size) {
    char bytes[size];
    if (count & 1)
        return fill(bytes, count), 1;
    return fill(bytes, count), puts("even");
}

/* What is decided before the return must not depend on the overrun. */
APART int beside_scalars(int count) {
    volatile long before = 1, huge[4] = {2};
    char bytes[16];
    volatile long after = 3;
    int a = atoi("1"), b = atoi("2"), c = atoi("3"), d = atoi("4"), e = atoi("5"), f = atoi("6"), g = atoi("7");
    fill(&before, 0), fill(&after, 0), fill(bytes, count);
    printf("%ld %ld %ld %d\n", before, huge[0], after, a + b * c + d * e + f * g);
    return fflush(stdout);
}

int main(int argc, char **argv) {
    volatile char room[512] = {0};
    int count = atoi(argv[2]);
    switch (*argv[1]) {
    case 'b': buffer(count); break;
    case 'n': numbers(count); break;
    case 'g': growing(count, 13 + argc); break;
    case 's': beside_scalars(count); break;
    }
    _Exit(room[0] * 0 + fflush(stdout));
}
