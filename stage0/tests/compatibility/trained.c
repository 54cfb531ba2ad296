/* trained.profile is from one run of this, and one of trained.wat, as the first release built them. */
volatile int seen;

__attribute__((noinline)) static void step(int n) {
    if (n % 100 == 0)
        seen++;
}

int main(void) {
    for (int n = 0; n < 1000; n++)
        step(n);
    return seen;
}
