/* Names that cross from one part to another, when each function is a part. */
#include <stdio.h>

#define APART __attribute__((noinline))

static int counter = 3;
static _Thread_local int own = 5;
static const short squares[] = {0, 1, 4, 9};

/* Small enough to be copied, but a copy must have neither an address nor a variable of its own. */
static int next(void) {
    static int calls;
    return ++calls;
}
static const char *word(void) { return "word"; }
int (*const table[])(void) = {next};

static int doubled(int n) { return 2 * n; }
extern int twice(int) __attribute__((alias("doubled")));
__attribute__((weak)) int replaceable(void) { return 7; }

/* What a caller is told of these must still let it see their effects. */
APART static int peek(const int *place) { return *place; }
APART static void poke(int *place) { *place += 10; }
APART static void poke_through(int **place) { **place += 100; }
APART static void poke_number(unsigned long place) { *(int *)place += 1000; }
APART static void count(void) { counter++, own++; }

APART static int first(int n) {
    int local = n, *address = &local, sum = peek(&local);
    poke(&local), sum += peek(&local);
    poke_through(&address), sum += local;
    poke_number((unsigned long)&local), sum += local;
    count();
    return sum + next() + squares[n] + twice(counter);
}

APART static int second(const char *earlier) {
    int local = 0, *address = &local;
    poke(&local), poke_through(&address), poke_number((unsigned long)&local), count();
    return peek(&local) + (earlier == word()) + (table[0] == next) + next() + own + squares[2];
}

static int order;
__attribute__((constructor(200))) static void later(void) { order = order * 10 + 2; }
__attribute__((constructor(101))) static void sooner(void) { order = order * 10 + 1; }

int main(int argc, char **argv) {
    int a = first(argc), b = second(word()), c = first(3) + second("other");
    printf("%d %d %d %d %d\n", a, b, c, order, replaceable());
}
