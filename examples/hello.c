/* bootlift hello.c -o hello && ./hello */
#include <stdio.h>

int main(void) {
    puts("Hello, world!");
    return 0;
}
