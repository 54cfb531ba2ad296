/* The types of literals and operators, declarators, scopes, enumerations and _Generic. */
#include <stddef.h>

#include "show.h"

typedef int number, (*operation)(int, int), row[3];
enum small { ZERO, ONE };
enum negative { BELOW = -1, ABOVE };
enum large { HUGE_ONE = 1ll << 40, MODEST = 1 };
enum high { HIGH_BIT = 0x80000000u };
enum __attribute__((packed)) tiny { TINY = 200 };
typedef unsigned byte_mode __attribute__((mode(QI)));
typedef int loose_int __attribute__((aligned(1)));

static int add(int a, int b) { return a + b; }
static int subtract(int a, int b) { return a - b; }
static int (*pick(int which))(int, int) { return which ? subtract : add; }
static int (*(*rows(void))[2])[3] {
    static row first = {1, 2, 3}, second = {4, 5, 6}, *both[2] = {&first, &second};
    return &both;
}
static int apply(int function(int, int), const int values[static const 2]) { return (**function)(values[0], values[1]); }

extern int later[];
int later[4];
int later[] = {1, 2};
static int tentative;
static int tentative = 7;

static void literals(void) {
    SHOW_TYPE(2147483647); SHOW_TYPE(2147483648); SHOW_TYPE(0x80000000); SHOW_TYPE(0x100000000);
    SHOW_TYPE(0xffffffffffffffff); SHOW_TYPE(1u); SHOW_TYPE(1l); SHOW_TYPE(1ull); SHOW_TYPE(037777777777);
    SHOW_TYPE('a'); SHOW_TYPE(u'a'); SHOW_TYPE(U'a'); SHOW_TYPE(L'a'); SHOW_TYPE(1.f); SHOW_TYPE(1.l); SHOW_TYPE("a");
    SHOW('\377'); SHOW(sizeof "a" "bc"); SHOW(sizeof(L"a" "bc")); SHOW(u"\U0001F600"[1]); SHOW(sizeof u8"é");
    SHOW_TEXT(__func__); SHOW(sizeof __func__);
}

static void operators(void) {
    char c = 1; unsigned u = 1; long l = 1; unsigned long ul = 1; long long ll = 1; float f = 1;
    const int fixed = 0; int *p = 0; const int *q = 0; void *v = 0;
    SHOW_TYPE(c); SHOW_TYPE(+c); SHOW_TYPE(c++); SHOW_TYPE(c += 1); SHOW_TYPE((c, c)); SHOW_TYPE(c ? c : c);
    SHOW_TYPE(u + l); SHOW_TYPE(ul + ll); SHOW_TYPE(c << l); SHOW_TYPE(l + f); SHOW_TYPE(f < 1); SHOW_TYPE(p - p);
    SHOW_TYPE(fixed); SHOW_TYPE(&fixed); SHOW_TYPE(c ? p : q); SHOW_TYPE(c ? q : v); SHOW_TYPE(c ? p : (void *)0);
    SHOW_TYPE(c ? 0 : p); SHOW_TYPE(1 ? p : (void *)(l * 0)); SHOW_TYPE(sizeof c); SHOW_TYPE(!f);
    SHOW(HIDE(-1) < HIDE(1u)); SHOW(HIDE(-1l) < HIDE(1u)); SHOW(HIDE(-7) / HIDE(2)); SHOW(HIDE(-7) % HIDE(2));
    SHOW(c *= 2.6); SHOW(c -= 300); SHOW(u /= -1); SHOW(l <<= c & 7); SHOW_FLOAT(f /= 3); SHOW_FLOAT(f--); SHOW_FLOAT(f);
    SHOW(1 + 2 * 3 << 1 | 1 ^ 3 & 2 == 2); SHOW(HIDE(0) ? 1 : HIDE(0) ? 2 : 3); SHOW(HIDE(0.0) || HIDE(-0.0));
    SHOW(HIDE(5) ?: 6); SHOW(HIDE(0) ?: 6); SHOW(c++ ?: 0); SHOW(c); SHOW((c++ && 0) + (0 && c++) + (1 || c++)); SHOW(c);
}

static void enumerations(void) {
    SHOW_TYPE(ONE); SHOW_TYPE((enum small)0); SHOW_TYPE((enum negative)0); SHOW_TYPE(HUGE_ONE); SHOW_TYPE(MODEST);
    SHOW_TYPE(HIGH_BIT); SHOW(sizeof(enum large)); SHOW(sizeof(enum tiny)); SHOW((enum small)-1 > 0); SHOW(ABOVE);
    SHOW((byte_mode)-1); SHOW(sizeof(struct { char c; loose_int i; }));
}

static void scopes(void) {
    struct tag { int outer; };
    {
        struct tag;
        struct holder { struct tag *next; };
        struct tag { char inner[3]; };
        number number = sizeof(number);
        SHOW(sizeof *((struct holder *)0)->next); SHOW(number);
    }
    int tentative = 1;
    {
        extern int later[];
        enum { tentative = 5 };
        SHOW(tentative); SHOW(sizeof later);
    }
    for (int tentative = 9; tentative < 10; tentative++) { int tentative = 3; SHOW(tentative); }
number:
    SHOW(tentative + sizeof(struct tag));
    if (!tentative) goto number;
}

int main(void) {
    literals(); operators(); enumerations(); scopes();
    operation both[] = {add, &subtract};
    SHOW(pick(1)(5, 3)); SHOW((*(*rows())[1])[2]); SHOW(apply(both[0], (int[]){20, 22})); SHOW(2[later] + tentative);
    SHOW(__builtin_types_compatible_p(int[], int[3])); SHOW(__builtin_types_compatible_p(long, long long));
    SHOW(__builtin_types_compatible_p(int (*)(), int (*)(int))); SHOW(__builtin_types_compatible_p(int (*)(), int (*)(char)));
    SHOW(__builtin_types_compatible_p(const int *, int *)); SHOW(__builtin_types_compatible_p(enum small, unsigned));
    SHOW(sizeof(void)); SHOW(_Alignof(long double)); SHOW(_Alignof(max_align_t)); SHOW(sizeof(int (*[3])(void)));
    return 3;
}
