// `restrict` promises something about one execution of a function. The promise
// must not outlive the call when the function is inlined, unrolled or repeated.
#include <stdio.h>

static int add_twice(int *restrict sum, const int *restrict term) {
    *sum += *term;
    *sum += *term;
    return *term;
}

// Each call writes what the next one reads.
__attribute__((noinline)) static int ripple(int *cells, int count) {
    int seen = 0;
    for (int i = 0; i + 1 < count; i++) seen += add_twice(&cells[i + 1], &cells[i]);
    return seen;
}

__attribute__((noinline)) static int there_and_back(int *a, int *b) {
    int first = add_twice(a, b);
    int second = add_twice(b, a);
    return first * 100 + second + *a + *b;
}

static int *published;

// A pointer that is based on a restricted one may take any way there.
__attribute__((noinline)) static int through_memory(int *restrict cell) {
    published = cell;
    *cell = 1;
    *published = 2;
    return *cell;
}

__attribute__((noinline)) static int either(int *restrict a, int *restrict b, int which) {
    int *chosen = which ? a : b;
    *a = 3;
    *b = 4;
    *chosen = 5;
    return *a * 10 + *b;
}

// Two restricted pointers may meet where nothing is written.
__attribute__((noinline)) static int only_reads(const int *restrict a, const int *restrict b) { return *a + *b; }

int main(void) {
    int cells[6] = {1, 1, 1, 1, 1, 1};
    int seen = ripple(cells, 6);
    printf("%d %d\n", seen, cells[5]);
    int a = 1, b = 2;
    printf("%d\n", there_and_back(&a, &b));
    printf("%d\n", through_memory(&a));
    printf("%d\n", either(&a, &b, 1));
    printf("%d\n", either(&a, &b, 0));
    printf("%d\n", only_reads(&a, &a));
}
