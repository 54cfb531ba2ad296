/* Loops, switches, gotos of every kind, statement expressions and cleanups. */
#include <setjmp.h>

#include "show.h"

static int classify(long long value) {
    switch (value) {
    case -5 ... 3: return 1;
    case 1ll << 40: case 10: value++; __attribute__((fallthrough));
    default: return (int)value;
    case 'a' ... 'z': { case -100: break; }
    }
    return 2;
}

static int narrow_switch(unsigned char value) {
    switch (value) { case 255: return 1; case -1: return 2; }
    switch (value + 0u) case -1: return 3;
    switch ((__int128)value << 64) { case (__int128)1 << 64: return 4; case 0: return 5; }
    return 0;
}

static int unrolled(int count) {
    int sum = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
        sum = 1000;
    case 0: do { sum += 1;
    case 3:      sum += 10;
    case 2:      sum += 100;
    case 1:      sum += 1000;
            } while (--rounds > 0);
    }
    return sum;
}

static int interpret(const unsigned char *code) {
    static const void *const table[] = {&&halt, &&increment, &&twice};
    static const int distance[] = {0, &&twice - &&increment};
    int value = 0;
    goto *table[*code++];
increment:
    value++;
    goto *table[*code++];
twice:
    value *= 2;
    if (*code > 2) goto *(&&increment + distance[*code++ - 3]);
    goto *table[*code++];
halt:
    return value;
}

static int irreducible(int n) {
    int sum = 0;
    if (n & 1) goto inside;
    while (n > 0) {
        sum += n;
        if (0) {
        inside:
            sum *= 2;
        }
        n--;
    }
    for (; 0;) { again: sum++; }
    if (sum % 4) goto again;
    return sum;
}

static void report(int *value) { printf("cleanup %d\n", *value); *value = -1; }
#define GUARDED __attribute__((cleanup(report))) int

static int cleanups(int n) {
    GUARDED outer = 1;
    for (GUARDED i = 0; i < 4; i++) {
        GUARDED a = 10 + i, b = 20 + i;
        if (i == 0) continue;
        if (i == n) goto out;
        if (i == 2) break;
    }
    SHOW(({ GUARDED inner = 5; inner + 1; }));
    return outer;
out:
    return outer + 100;
}

#define FIND(limit) ({ __label__ found; int i; for (i = 0;; i++) if (i * i > (limit)) goto found; found: i; })

static int statement_expressions(void) {
    int total = FIND(10) + FIND(50);
    for (int i = 0; ({ int j = i; while (j > 100) j--; j < 9; }); ({ i++; })) {
        total += ({ if (i == 2) continue; if (i == 6) break; i; });
    }
    SHOW(({ struct { int a[2]; } pair = {{3, 4}}; pair; }).a[1]);
    return total + ({ if (total > 5) return -total; 0; });
}

static jmp_buf escape;
static _Noreturn void leave(int value) { longjmp(escape, value); }

static int jumps(int kept) {
    volatile int rounds = 0;
    int product = kept * 3;
    if (setjmp(escape) < 3) leave(++rounds);
    return product + rounds;
}

extern void never_defined(void);

static int scopes(int way) {
    enum { VALUE = 1 };
    if (way == 0) return sizeof(enum { VALUE = 2 }) * VALUE;
    else if (way == 1) return VALUE;
    else if (way == 2 * sizeof(enum { VALUE = 3 })) return VALUE;
    else if (way == sizeof(enum { VALUE = 4 })) return VALUE;
    do (void)sizeof(enum { VALUE = 0 }); while (VALUE && ++way < 20);
    return way;
}

int main(void) {
    SHOW(scopes(0)); SHOW(scopes(1)); SHOW(scopes(8)); SHOW(scopes(4)); SHOW(scopes(5));
    long long values[] = {-100, -6, -5, 0, 3, 4, 10, 'm', 1ll << 40};
    for (int i = 0; i < COUNT(values); i++) SHOW(classify(values[i]));
    SHOW(narrow_switch(255)); SHOW(narrow_switch(1)); SHOW(narrow_switch(0)); SHOW(narrow_switch(7));
    for (int i = 1; i < 7; i++) SHOW(unrolled(i) + irreducible(i));
    SHOW(interpret((const unsigned char[]){1, 1, 2, 4, 3, 2, 0}));
    SHOW(cleanups(1)); SHOW(cleanups(9)); SHOW(statement_expressions()); SHOW(jumps(HIDE(5)));
    if (0) never_defined();
    if (sizeof(int) == 3 && values[0]) never_defined();
    (void)(1 ? 0 : (never_defined(), 0));
}
