/* Variable arguments, structs by value, old-style definitions and the kinds of inline function. */
#include <stdarg.h>

#include "show.h"

struct three { char bytes[3]; };
struct both { double real; int whole; };
struct large { long items[5]; };
struct extended { long double value; };
typedef union { int *integer; char *text; } either __attribute__((transparent_union));

static void print_list(const char *kinds, va_list list) {
    for (; *kinds; kinds++) {
        if (*kinds == 'i') SHOW(va_arg(list, int));
        else if (*kinds == 'd') SHOW_FLOAT(va_arg(list, double));
        else if (*kinds == 'e') SHOW_FLOAT(va_arg(list, long double));
        else if (*kinds == 'w') SHOW(va_arg(list, __int128) >> 60);
        else if (*kinds == '3') SHOW(va_arg(list, struct three).bytes[2]);
        else if (*kinds == 'b') { struct both b = va_arg(list, struct both); SHOW_FLOAT(b.real + b.whole); }
        else SHOW(va_arg(list, struct large).items[4]);
    }
}

static void print_twice(const char *kinds, ...) {
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    print_list(kinds, list);
    print_list(kinds, copy);
    va_end(list), va_end(copy);
}

static struct large reversed(struct large input) {
    struct large output = input;
    for (int i = 0; i < 5; i++) output.items[i] = input.items[4 - i], input.items[4 - i] = 0;
    return output;
}

static struct extended halved(struct extended input) { return (struct extended){input.value / 2}; }
static struct both make(int n) { return n > 0 ? make(n - 1) : (struct both){0.5, 7}; }
static int first_byte(either pointer) { return *pointer.text; }

static double old_style(c, f, pointer, untyped) float f; char c, *pointer; { return c + f + *pointer + untyped; }
static int prototyped(short);
static int prototyped(s) short s; { return s; }
int defined_later();

inline int only_inline(int x) { return x + 1; }
extern int only_inline(int);
extern inline __attribute__((gnu_inline)) int replaced(void) { return 1; }
int replaced(void) { return 1; }

static struct large source, copy;
static int change_source(void) { return ++source.items[0]; }
static long against_copy(int before, struct large given, int after) { return given.items[0] - copy.items[0]; }

int main(void) {
    SHOW(against_copy(change_source(), copy = source, change_source()));
    struct large large = {{1, 2, 3, 4, 5}};
    struct both both = {1.25, 2};
    print_twice("idew3bl", (char)1, 2.5f, 3.5L, (__int128)5 << 64, (struct three){{1, 2, 3}}, both, large);
    print_twice("iiiiwibddddddddb", 1, 2, 3, 4, (__int128)9 << 62, 5, both, 1., 2., 3., 4., 5., 6., 7., 8., both);
    large = reversed(large);
    SHOW(large.items[0]); SHOW(reversed(reversed(large)).items[1]); SHOW(large.items[4]);
    SHOW_FLOAT(halved(halved((struct extended){3})).value); SHOW(make(3).whole); SHOW((both = make(0)).whole);
    SHOW(first_byte("a")); SHOW(first_byte(&(int){66}));
    SHOW_FLOAT(old_style(0x101, 1.5f, "\2", 3)); SHOW(prototyped(HIDE(0x1ffff))); SHOW(defined_later(2, 3.0f));
    int (*pointer)(int) = only_inline;
    SHOW(pointer(1) + only_inline(2) + replaced());
}

int defined_later(int a, double b) { return a * b; }
