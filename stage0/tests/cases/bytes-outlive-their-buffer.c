// Two bytes are joined after their buffer's life has ended, and after another has taken its place.
#include <stdio.h>
#include <string.h>

__attribute__((noinline)) void fill(unsigned char *buffer, int byte) { memset(buffer, byte, 48); }

static void fetch(unsigned char *low, unsigned char *high) {
    unsigned char buffer[48];
    fill(buffer, 3);
    *low = buffer[0], *high = buffer[1];
}

static int other(void) {
    unsigned char buffer[48];
    fill(buffer, 4);
    return buffer[9];
}

int main(void) {
    unsigned char low, high;
    {
        unsigned char first[48];
        fill(first, 1);
        low = first[0], high = first[1];
    }
    {
        unsigned char second[48];
        fill(second, 2);
        printf("%#x\n", low | high << 8);
    }
    fetch(&low, &high);
    int ninth = other();
    printf("%#x %d\n", low | high << 8, ninth);
}
