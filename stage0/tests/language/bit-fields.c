/* The layout of structs, packed or not, and the values and promotions of bit-fields. */
#include <stddef.h>
#include <string.h>

#include "show.h"

#define LAYOUT(type) printf(#type ": %zu %zu\n", sizeof(type), _Alignof(type))

struct plain { unsigned a : 3; int b : 5; unsigned c : 24; unsigned d : 32; _Bool e : 1; };
struct mixed { char before; int a : 9; char after; long long b : 40; short : 0; char c : 2; int : 7; };
struct __attribute__((packed)) tight { char a : 3; unsigned long long b : 64; int c : 22; short d; };
struct unnamed { char a; long : 3; };
struct zero { char a; int : 0; char b; };
struct wide { unsigned __int128 a : 100; __int128 b : 20; };
union overlay { int a : 3; unsigned b : 17; char c; };
struct aligned { char a; _Alignas(16) char b; int c __attribute__((packed)); } __attribute__((aligned(32)));
struct flexible { char count; long items[]; };
struct empty {};
typedef struct { long inner; } untagged;
struct no_member { untagged; char only; };
#pragma pack(push, 2)
struct by_two { char a; long b; int c : 20; int d : 20; };
#pragma pack(1)
struct by_one { char a; int b : 30; int : 0; short c : 9; };
#pragma pack(pop)

int main(void) {
    LAYOUT(struct plain); LAYOUT(struct mixed); LAYOUT(struct tight); LAYOUT(struct unnamed); LAYOUT(struct zero);
    LAYOUT(struct wide); LAYOUT(union overlay); LAYOUT(struct aligned); LAYOUT(struct flexible); LAYOUT(struct empty);
    LAYOUT(struct by_two); LAYOUT(struct by_one); SHOW(offsetof(struct aligned, c)); SHOW(offsetof(struct zero, b));

    static struct plain p = {9, -3, 0xabcdef, 0xffffffff, 4};
    SHOW_BYTES(p); SHOW(p.a - 2 < 0); SHOW(p.d - 2 < 0); SHOW(p.b); SHOW(p.e);
    SHOW(p.a = 14); SHOW(p.b = 17); SHOW((p.a = 0) - 1 < 0); SHOW(p.a--); SHOW(p.a); SHOW(++p.a); SHOW(p.b /= -2);
    SHOW((0, p.a) - 1 < 0); SHOW(p.a++ - 1 < 0); SHOW((unsigned)p.a - 2 < 0); SHOW(p.c <<= 12); SHOW(p.e--); SHOW(--p.e);
    SHOW(p.a /= -1); SHOW(-p.c); SHOW(~p.d); SHOW_BYTES(p);

    struct mixed m;
    memset(&m, 0x55, sizeof m);
    m.a = HIDE(-200), m.b = HIDE(-5000000000), m.c = HIDE(1);
    SHOW_BYTES(m); SHOW(m.a); SHOW(m.b); SHOW(m.c);

    static struct tight fixed = {-1, 0x8123456789abcdef, -77, 5};
    volatile struct tight t = {HIDE(2), HIDE(0xfedcba9876543210), HIDE(-1000), 6};
    SHOW_BYTES(fixed); SHOW(fixed.b); SHOW(t.a); SHOW(t.b += 0x111); SHOW(t.c); SHOW(t.d); SHOW(t.b);

    struct wide w = {(unsigned __int128)HIDE(0xabcdef012) << 70 | 5, HIDE(-9)};
    SHOW((unsigned __int128)w.a >> 64); SHOW(w.a); SHOW(w.b); SHOW(w.b = 1 << 19);

    static struct by_two two = {1, 2, -3, 4};
    static struct by_one one = {1, -2, 3};
    two.d -= 100, one.b ^= 0xff, one.c = -one.c;
    SHOW_BYTES(two); SHOW_BYTES(one);

    union overlay u = {.b = 0x1fffd};
    SHOW(u.a); SHOW(u.c);

    u.b = 0;
    SHOW(u.b ?: -1); LAYOUT(struct no_member);
}
