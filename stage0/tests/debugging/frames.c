/* Optimized, these have no frame, a frame on some paths only, saved registers, and a tail call. */
#include <stdlib.h>

volatile int sink, rounds = 1;

__attribute__((noinline)) static int leaf(int n) {
    return n * 3 + sink;
}

static inline int inlined(int n) {
    sink = n;
    return leaf(n) + 1;
}

__attribute__((noinline)) int wrapped(int n) {
    if (n < 2)
        return n;
    int first = inlined(n), second = leaf(first);
    return first * second + n + leaf(second);
}

__attribute__((noinline)) int forwards(int n) {
    sink = wrapped(n - 4);
    return wrapped(n);
}

int main(int argc, char **argv) {
    rounds = argc > 1 ? atoi(argv[1]) : 1;
    for (int i = 0; i < rounds; i++)
        sink = forwards(4 + argc);
    return 0;
}
