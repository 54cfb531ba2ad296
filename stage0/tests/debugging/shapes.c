#include <stdio.h>
#include "shapes.h"

static int calls = 7;

static long measure(struct large large, const struct shape *shape, int count) {
    static double scale = 2.5;
    int lengths[count];
    _Alignas(64) short aligned = -3;
    long total = large.words[3];
    for (int i = 0; i < count; i++) {
        int count = 10 * i;
        lengths[i] = count + aligned;
        total += area(shape);
    }
    calls++;
    return total * scale + lengths[1];
}

int main(void) {
    struct shape shape = {"box", {3, 4}, GREEN, 5, -2, {.real = 1.5}, NULL, area};
    struct large large = {{1, 2, 3, 4}};
    shape.next = &shape;
    if (calls == 0)
        puts("never");
    else if (calls == 7)
        printf("%ld\n", measure(large, &shape, 2));
    return 0;
}
