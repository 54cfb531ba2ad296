/* A frame of every shape. `run_all` takes each path of each function. */
#include <stdarg.h>
#define APART __attribute__((noinline))

long outside(long);

APART long leaf(long x) { return x * 3; }

/* The quick paths need no frame. */
APART long wrapped(long x) {
    if (x < 2)
        return x;
    if (x == 9)
        return leaf(x);
    long a = wrapped(x - 1), b = wrapped(x - 2);
    return a * b + x;
}

APART long many_registers(long a, long b, long c, long d, long e, long f) {
    double x = a / 3.0, y = b / 5.0, z = c / 7.0;
    long g = outside(a), h = outside(b), i = outside(c), j = outside(d);
    if (outside(e) > 100)
        return (a ^ b ^ c ^ d) + (e ^ f ^ g ^ h) * (i - j);
    return outside(f) + a * b * c * d * e * f * g * h * i * j + (long)(x * y + z);
}

APART long two_returns(long x) {
    long y = outside(x);
    if (y & 1)
        return x;
    /* Far from the last change of the frame. */
    __asm__ volatile(".p2align 9");
    while (y < 40)
        y += outside(y);
    return y + x;
}

APART long cases(long x) {
    switch (x) {
    case 0: return 5;
    case 1: return outside(x) + x;
    case 2: return outside(7);
    case 3: return x * outside(x + 1);
    case 4: return 11;
    case 5: return leaf(outside(x));
    }
    return -1;
}

#define LARGE(name, size)                                                                                    \
    APART long name(long x) {                                                                                \
        volatile char bytes[size];                                                                           \
        bytes[x] = 1;                                                                                        \
        return outside(x) + bytes[x] + x;                                                                    \
    }
LARGE(two_pages, 10000)
LARGE(nine_pages, 40000)

APART long growing(long size) {
    volatile char bytes[size];
    _Alignas(64) volatile char aligned[3];
    bytes[0] = aligned[0] = 2;
    return outside(size) + bytes[0] + aligned[0] + size;
}

APART long variadic(int count, ...) {
    va_list list;
    long sum = 0;
    va_start(list, count);
    while (count--)
        sum += outside(va_arg(list, long));
    va_end(list);
    return sum;
}

long run_all(void) {
    long sum = wrapped(4) + wrapped(9) + many_registers(1, 2, 3, 4, 5, 6) + many_registers(1, 2, 3, 4, 500, 6);
    for (long x = 0; x < 7; x++)
        sum += cases(x) + two_returns(x);
    sum += two_pages(3) + nine_pages(4) + growing(10) + growing(9000);
    return sum + variadic(9, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
}
