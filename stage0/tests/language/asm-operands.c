/* Operands of inline assembly that are many, unread, or tied to one of another size. */
#include "show.h"

#ifdef __x86_64__
#define FLOAT "x"
#define THROUGH_FLOAT "movq %2, %1; paddq %1, %1; movq %1, %0"
#define HIGH_HALF "shr $32, %1"
#define ADD(to, from) "add %" #from ", %" #to ";"
#else
#define FLOAT "w"
#define THROUGH_FLOAT "fmov %d1, %2\n fmov %0, %d1"
#define HIGH_HALF "lsr %1, %1, 32"
#define ADD(to, from) "add %" #to ", %" #to ", %" #from "\n"
#endif

static __attribute__((noinline)) long crowded(long a, long step) {
    long b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5, g = a + 6, h = a + 7, i = 8, j = 8, k = a, l = a;
    long before = b;
    __asm__(ADD(0, 12) ADD(1, 0) ADD(2, 1) ADD(3, 2) ADD(4, 3) ADD(5, 4) ADD(6, 5) ADD(7, 6) ADD(8, 7) ADD(9, 8)
            ADD(10, 9) ADD(11, 10) ADD(0, 12)
            : "+&r"(a), "+&r"(b), "+&r"(c), "+&r"(d), "+&r"(e), "+&r"(f), "+&r"(g), "+&r"(h), "+&r"(i), "+&r"(j),
              "+&r"(k), "+&r"(l)
            : "r"(step)
            : "cc");
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l + before;
}

int main(void) {
    long result, wide = HIDE(0x1234567800000009);
    double unread;
    __asm__(THROUGH_FLOAT : "=r"(result), "=&" FLOAT(unread) : "r"(HIDE(21l)));
    SHOW(result);

    int high;
    __asm__(HIGH_HALF : "=r"(high) : "0"(wide) : "cc");
    SHOW(high); SHOW(wide);
    short part;
    __asm__(HIGH_HALF : "=r"(part) : "0"(wide) : "cc");
    SHOW(part);

    SHOW(crowded(HIDE(100), HIDE(3)));
}
