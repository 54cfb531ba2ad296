/* Static data, address constants, and the attributes that act on symbols. */
#include <stdint.h>
#include <wchar.h>

#include "show.h"

struct node { const char *name; struct node *next; int (*measure)(void); };
struct tail { int count; short items[]; };

static int answer(void) { return 42; }
static struct node ring[2] = {{"first", ring + 1, answer}, {"second" + 3, &ring[0], &answer}};
static struct tail tail = {3, {7, 8, 9}};
static const int base = 10, table[] = {1, 2, 3};
static const char *const greeting = "hello";
static int derived = base * 2, *literal = (int[]){4, 5, 6} + 1;
static struct { struct node copy; char letter; } from_literal = {(struct node){"literal"}, "xyz"[1]};
static uintptr_t as_number = (uintptr_t)&derived + 4, gap = (char *)&ring[1].next - (char *)ring;
static const char *overridden[] = {[0 ... 3] = "range", [1] = 0, [2] = "own"};
static union { void *pointer; char byte; } switched = {.pointer = ring, .byte = 1};
static struct { int x, y; } ranges[2][3] = {[0 ... 1][1 ... 2] = {1, 2}, [1][1].y = 3, [0][0 ... 1].x = 4};
static wchar_t wide[] = L"wide", exact[2] = {L"ab"};
static _Alignas(256) char aligned_global;
static const _Bool truths[] = {ring, !answer, &derived != 0, 0 == "text", ring < ring + 1, table && 1};
static char huge[1 << 20] = {[1000] = 1};

int original(int x) { return x + 1; }
int second_name(int) __attribute__((alias("original")));
int shared_value = 6;
extern int same_value __attribute__((alias("shared_value")));
extern int labelled(int) __asm__("original");
extern int absent(void) __attribute__((weak));
__attribute__((weak, visibility("hidden"))) int fallback(void) { return 8; }

__attribute__((constructor(200))) static void second(void) { puts("second"); }
__attribute__((constructor)) static void third(void) { puts("third"); }
__attribute__((constructor(101))) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }

static int counter(void) {
    static int calls, *self = &calls;
    return ++*self;
}

static struct literal { int a, b; } whole_literal = (struct literal){1, 2};

int main(void) {
    SHOW_BYTES(whole_literal);
    SHOW_TEXT(ring->next->name); SHOW(ring->next->next->measure()); SHOW(tail.items[2]); SHOW(sizeof tail); SHOW(derived + table[2]);
    SHOW_TEXT(greeting); SHOW(literal[1]); SHOW_TEXT(from_literal.copy.name); SHOW(from_literal.letter); SHOW(gap);
    SHOW(as_number - (uintptr_t)&derived); SHOW(!overridden[1]); SHOW_TEXT(overridden[2]); SHOW_TEXT(overridden[3]);
    SHOW_BYTES(truths); SHOW_BYTES(switched); SHOW_BYTES(ranges); SHOW_BYTES(wide); SHOW_BYTES(exact); SHOW(huge[1000] + huge[sizeof huge - 1]);
    SHOW(second_name(1) + labelled(2) + same_value + fallback()); SHOW(absent ? absent() : -1); SHOW(counter() + counter());

    int once[5] = {[0 ... 3] = counter()}, many[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, [2] = -1}, length = HIDE(3);
    struct { int a, b; } old = {b: 2, a: 1};
    union number { int whole; float real; } cast = (union number)1.5f;
    SHOW_BYTES(once); SHOW_BYTES(many); SHOW_BYTES(old); SHOW(cast.whole);
    _Alignas(64) char aligned_local, aligned_array[length];
    SHOW(HIDE((uintptr_t)&aligned_global) % 256 + HIDE((uintptr_t)&aligned_local) % 64 + HIDE((uintptr_t)aligned_array) % 64);
    __auto_type inferred = &many[2];
    __typeof__(*inferred) copy = *inferred;
    SHOW(copy); SHOW(__alignof__(aligned_local));
}
