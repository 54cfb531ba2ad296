/* Variables that share stack space, and those that must not. */
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

struct large { int values[40]; };

APART static void fill(struct large *object, int value) {
    for (int i = 0; i < 40; i++)
        object->values[i] = value + i;
}

APART static struct large made(int value) {
    struct large object;
    fill(&object, value);
    return object;
}

APART static int combine(struct large a, struct large b) {
    return a.values[3] * 1000 + b.values[5];
}

static inline __attribute__((always_inline)) int inlined(const struct large *outer, int value) {
    struct large own;
    fill(&own, value);
    { struct large inner; fill(&inner, 50); value += inner.values[1]; }
    return own.values[2] + outer->values[2] + value;
}

static int cleaned;
static void note(struct large *object) {
    struct large scratch;
    fill(&scratch, 900);
    cleaned += object->values[0] + scratch.values[0];
}

#define VALUE(n) ({ struct large object; fill(&object, n); object; })

APART static int jumps(int start) {
    int total = 0, rounds = 0;
    if (start)
        goto inside;
again:
    { struct large first; fill(&first, 1); total += first.values[rounds]; }
    {
        struct large second;
    inside:
        fill(&second, 100);
        { struct large nested; fill(&nested, 7); total += nested.values[0]; }
        total += second.values[rounds];
    }
    switch (rounds) {
        struct large skipped;
    case 0:
        fill(&skipped, 3);
    case 5:
        { struct large other; fill(&other, 4); total += other.values[0]; }
        total += skipped.values[0];
    }
    if (++rounds < 3)
        goto again;
    return total;
}

int main(void) {
    printf("%d %d\n", combine(VALUE(1), VALUE(2)), combine(made(3), made(4)));
    printf("%d\n", combine(made(5), ({ struct large a = made(6); struct large b = made(7); a.values[5] += b.values[0]; a; })));
    {
        struct large outer;
        fill(&outer, 10);
        printf("%d\n", inlined(&outer, 20) + inlined(&outer, 30) + outer.values[0]);
    }
    {
        const int *literal = (int[40]){1, 2, 3};
        { struct large other; fill(&other, 60); printf("%d\n", other.values[0]); }
        printf("%d\n", literal[2]);
    }
    for (int round = 0; round < 2; round++) {
        __attribute__((cleanup(note))) struct large guarded;
        fill(&guarded, round);
        { struct large other; fill(&other, 70); }
    }
    printf("%d %d %d\n", cleaned, jumps(0), jumps(1));
}
