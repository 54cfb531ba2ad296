/* As a collector does, this looks on the stack for values that a caller keeps in registers. */
#include <stdio.h>

static volatile unsigned long hidden[3] = {0x1234567, 0x2345678, 0x3456789};
static unsigned long *top;

__attribute__((noinline)) static int count_on_stack(void) {
    int found = 0;
    for (volatile unsigned long *at = __builtin_frame_address(0); at < top; at++)
        for (int nth = 0; nth < 3; nth++)
            found |= (*at + hidden[nth] == -1ul) << nth;
    return found;
}

__attribute__((noinline)) static int search(void) {
    __builtin_unwind_init();
    return count_on_stack() + 100;
}

static int (*volatile unknown)(void) = search;

__attribute__((noinline)) static void hold(void) {
    unsigned long first = ~hidden[0], second = ~hidden[1], third = ~hidden[2];
    __asm__("" : "+r"(first), "+r"(second), "+r"(third));
    int found = unknown();
    printf("%d %lx %lx %lx\n", found, first, second, third);
}

int main(void) {
    top = __builtin_frame_address(0);
    hold();
    return fflush(stdout);
}
