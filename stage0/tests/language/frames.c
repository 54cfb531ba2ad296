/* Frames and offsets too large for an instruction's field, and values of every class kept across calls. */
#include <stdarg.h>
#include <string.h>

#include "show.h"

#define OPAQUE static __attribute__((noinline))

struct wide { char head; long words[5000]; short tail; double last; };

OPAQUE void fill(void *bytes, int value, size_t size) { memset(bytes, value, size); }

OPAQUE long far_fields(struct wide *record, char *bytes) {
    record->tail = -2;
    *(short *)(bytes + 20000002) = 300;
    return record->words[4095] + record->words[4096] + record->tail + *(short *)(bytes + 20000002) + bytes[-257];
}

OPAQUE long by_value(int a, int b, int c, int d, int e, int f, int g, int h, struct wide record, char last) {
    return a + b + c + d + e + f + g + h + record.head + record.words[4999] + last;
}

OPAQUE long grown(int count, ...) {
    char fixed[70000], variable[count];
    _Alignas(64) char aligned[3];
    va_list list;
    va_start(list, count);
    fill(fixed, va_arg(list, int), sizeof fixed);
    fill(variable, va_arg(list, double), sizeof variable);
    fill(aligned, va_arg(list, long double), sizeof aligned);
    va_end(list);
    struct wide record = {fixed[69999], {[4999] = variable[count - 1]}};
    return by_value(1, 2, 3, 4, 5, 6, 7, 8, record, aligned[2]) + (long)aligned % 64 + variable[0];
}

/* Leaves something else in every register that it may. */
OPAQUE double churn(double x) {
    double a = x + 1, b = x + 2, c = x + 3, d = x + 4, e = x + 5, f = x + 6, g = x + 7, h = x + 8;
    char byte;
    for (int i = 0; i < HIDE(2); i++) {
        fill(&byte, i, 1);
        a += b, b += c, c += d, d += e, e += f, f += g, g += h, h += a;
    }
    return a + b + c + d + e + f + g + h;
}

OPAQUE long double rotate(long double a, long double b, long double c, float x, float y, int rounds) {
    while (rounds--) {
        long double old = a;
        float other = x;
        a = b, b = c, c = churn(x) > 150 ? old : c;
        x = y, y = other;
    }
    return a + 2 * b + 4 * c + x;
}

static char arena[20001000] __attribute__((aligned(2)));

int main(void) {
    struct wide record = {.words = {[4095] = 10, 20}};
    SHOW(far_fields(&record, arena + 300));
    SHOW(grown(HIDE(5001), 3, 4.0, 5.0L));
    for (int rounds = 0; rounds < 5; rounds++)
        SHOW_FLOAT(rotate(1 / 3.0L, 1 / 7.0L, 1 / 11.0L, 0.1f, 9.5f, rounds));
}
