/* Functions that a resolver picks as the program is loaded. */
#include <stdio.h>

static int add(int a, int b) { return a + b; }
static int subtract(int a, int b) { return a - b; }
static int (*pick_sum(void))(int, int) { return add; }
static void *pick_difference(void) { return subtract; }

int sum(int, int) __attribute__((ifunc("pick_sum")));
static int difference(int, int) __attribute__((ifunc("pick_difference")));
int (*volatile pointer)(int, int) = sum;

int main(void) {
    printf("%d %d %d %d\n", sum(1, 2), difference(9, 2), pointer(3, 4), pointer == sum);
}
