/* Uses others.c through weak names, aliases, hooks, and prototypes that do not match. */
int printf();
int fewer(int), more(int, int, int), wider(int), shared;
void ignored(void), absent(void) __attribute__((weak));
extern int nowhere __attribute__((weak)), (*const table[])(int), *const inside;

__attribute__((weak)) int overridden(void) { return 1; }
__attribute__((constructor(200))) static void second(int argc, char **argv) { printf("second\n"); }
__attribute__((destructor(200))) static int before_last(void) { return printf("before last\n"); }

static long long own(long long a) { return a + 1; }

int main(void) {
    ignored();
    printf("%d %d %d\n", fewer(5), more(1, 2, 3), wider(4));
    printf("%d %d %d\n", overridden(), absent != 0, &nowhere != 0);
    printf("%d %d %d %d\n", table[0](3), table[0] == table[1], *inside, shared);
    printf("%d\n", ((int (*)(long long, int))own)(41, 0));
    if (absent)
        absent();
}
