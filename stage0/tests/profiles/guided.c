/* Takes one set of paths without an argument, and another with one. Prints a hash of all that it computes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

struct pair {
    long whole;
    double part;
};

struct big {
    long words[5];
};

unsigned long mix(unsigned long hash, long value);
extern long (*foreign)(long);

static unsigned long hash;
static jmp_buf escape;

static long usual(long n) { return n * 3 + 1; }
static long second(long n) { return n ^ 85; }
static long unseen(long n) { return -n; }
static struct pair halves(long n) { return (struct pair){n / 2, n * 0.5}; }
static struct pair thirds(long n) { return (struct pair){n / 3, n * 0.25}; }
static void spoil(struct big copy) { hash = mix(hash, copy.words[3]++); }
static void leave(struct big copy) { longjmp(escape, (int)copy.words[3] | 1); }

static long sum(int count, ...) {
    va_list list;
    long total = 0;
    va_start(list, count);
    while (count--)
        total += va_arg(list, long);
    va_end(list);
    return total;
}

long (*volatile steps[])(long) = {usual, usual, usual, second, unseen};
struct pair (*volatile splits[])(long) = {halves, thirds};
void (*volatile takers[])(struct big) = {spoil, leave};
long (*volatile adder)(int, ...) = sum;

static long depth(long n) { return n < 2 ? n : depth(n - 1) - depth(n / 2) + 1; }

/* A loop with two ways in. */
static long tangle(long n) {
    long turns = 0;
    if (n & 7)
        goto middle;
    do {
        turns += 3;
    middle:
        turns ^= n;
    } while (n >>= 1);
    return turns;
}

static void choose(int kind, long n) {
    switch (kind) {
    case 0: hash += depth(n % 12); break;
    case 1: hash ^= tangle(n); break;
    case 2:
    case 3: hash = mix(hash, tangle(n + kind)); break;
    case 4: hash *= 7; break;
    case 5: hash -= adder(2, n, 5L); break;
    default: hash++;
    }
}

int main(int count, char **arguments) {
    int other = count > 1;
    for (volatile long n = 0; n < 5000; n++) {
        struct pair pair = splits[other && n % 3](n);
        struct big big = {{0, 0, 0, n}};
        hash = mix(hash, steps[n % (4 + other)](n) + pair.whole + (long)pair.part + foreign(n) + adder(1, n));
        choose(other ? n % 8 : n % 10 ? 2 + n % 2 : n % 4 / 2, n);
        if (!setjmp(escape))
            takers[other && n % 100 == 0](big);
        hash += big.words[3];
    }
    printf("%lx\n", hash);
}
