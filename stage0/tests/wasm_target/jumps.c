/* setjmp and longjmp across frames, loops, variable-length arrays and signal handlers. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#include "../language/show.h"

static jmp_buf outer;

static __attribute__((noinline)) void sink(jmp_buf target, int depth, int value) {
    volatile char frame[depth * 16 + 1];
    frame[0] = 0;
    if (depth == 0)
        longjmp(target, value);
    sink(target, depth - 1, value + frame[0]);
    SHOW_TEXT("not reached");
}

/* Each level has a buffer, and the jump must pass the inner ones. */
static int nest(jmp_buf *chosen, int level, int wanted) {
    jmp_buf own;
    int got = setjmp(own);
    if (got)
        return level * 100 + got;
    if (level == 5)
        sink(*chosen, 3, 7);
    return nest(level == wanted ? &own : chosen, level + 1, wanted) + 1000;
}

/* Several buffers in one function, entered in the middle of two loops. */
static int inside_loops(int rounds) {
    jmp_buf first, second;
    volatile int sum = 0, i, j;
    for (i = 0; i < rounds; i++) {
        if (setjmp(first)) {
            sum += 1000;
            continue;
        }
        for (j = 0; j < 4; j++) {
            switch (setjmp(second)) {
            case 0: sink(i == j ? first : second, j, j);
            case 1: sum += 1; break;
            default: sum += 10 * j;
            }
        }
    }
    return sum;
}

/* Far more than the stack holds, if a jump did not free what it leaves. */
static int frees_the_stack(int size) {
    char kept[size];
    volatile int rounds = 0;
    kept[size - 1] = 42;
    setjmp(outer);
    if (++rounds < 3000)
        sink(outer, 30, 1);
    return kept[size - 1] + rounds;
}

static int compare(const void *a, const void *b) {
    longjmp(outer, *(const int *)a + *(const int *)b);
}

static sigjmp_buf from_handler;

static void handle(int number) {
    siglongjmp(from_handler, 2);
}

int main(void) {
    for (int wanted = 0; wanted < 5; wanted++)
        SHOW(nest(NULL, 0, wanted));
    SHOW(inside_loops(HIDE(6)));
    SHOW(frees_the_stack(HIDE(100)));
    int sum = setjmp(outer);
    if (!sum)
        qsort((int[]){20, 22}, 2, sizeof(int), compare);
    SHOW(sum);
    /* The second signal arrives only if the first jump has unblocked it. */
    signal(SIGUSR1, handle);
    for (volatile int i = 0; i < 2; i++) {
        if (sigsetjmp(from_handler, 1))
            SHOW_TEXT("handled");
        else
            raise(SIGUSR1);
    }
}
