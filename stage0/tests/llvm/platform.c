/* What each target does in its own way. `narrow` comes from an object of the native back end. */
#include <setjmp.h>
#include <stdio.h>

int narrow(long, long, long, long, long, long, long, long, char, short, char, int);

int narrow_again(long a, long b, long c, long d, long e, long f, long g, long h, char i, short j, char k, int l) {
    return (int)(a + b + c + d + e + f + g + h) + i * 1000 + j * 100 + k * 10 + l;
}

static _Thread_local volatile int counter = 5;
static jmp_buf back;

__attribute__((constructor)) static void first(void) {
    puts("first");
}

__attribute__((destructor(200))) static void last(void) {
    puts("last");
}

__attribute__((destructor(300))) static void earlier(void) {
    puts("earlier");
}

int main(void) {
    if (setjmp(back) < 3)
        longjmp(back, ++counter - 5);
    printf("%d %d %.2Lf\n", counter, narrow(0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4), 1.0L / counter);
}
