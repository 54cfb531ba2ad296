#include <stdio.h>
#include <stdint.h>
#include <stddef.h>
#include <string.h>
#include <math.h>
struct span { int length; const char *text; };
struct key { unsigned id; struct span label; };
#define SPAN(s) ((struct span){ sizeof(s) - 1, s })
static int twice(int n) { return 2 * n; }
struct verb { const char *name; int (*act)(int); };
static const struct verb doubling = { "doubling", twice };
static const struct verb verbs[] = { doubling, { "none", 0 }, doubling };
struct key root = { .id = 9, .label = SPAN("root") };
static struct key keys[] = { { 1, SPAN("one") }, [2] = (struct key){ 3, { 5, "three" } } };
static const int rate = 48000;
static const double period = 1.0 / rate;
static const int bytes = rate * sizeof(short);
static const char *const title = "gazette";
static const char *tail = title + 3;
static int grid[4][5];
static int *corner = &grid[3][4] - 1;
static uintptr_t tagged = (uintptr_t)&grid[1] + 1;
static ptrdiff_t gap = &grid[2][3] - &grid[2][0];
static int *chosen = sizeof(long long) == 8 ? grid[1] : 0;
static _Bool present = &grid;
static char letter = "xyz"[1];
static size_t width = strlen("width");
static int *primes = (int[]){ 2, 3, 5, 7 } + 2;
static const double endless = -HUGE_VAL;
static size_t place = (size_t)&((struct key *)0)->label.text;
int main(void) {
    static struct span local = SPAN("local");
    printf("%s %d %s %d\n", verbs[0].name, verbs[2].act(4), verbs[1].name, !verbs[1].act);
    printf("%u %s %s %d %s\n", root.id, root.label.text, keys[2].label.text, keys[1].label.length, local.text);
    printf("%g %d %s\n", period, bytes, tail);
    printf("%d %d %td %d %d\n", corner == &grid[3][3], tagged == (uintptr_t)grid[1] + 1, gap, chosen == grid[1], present);
    printf("%c %zu %d %g %zu\n", letter, width, *primes, endless, place / sizeof(void *));
}
