/* The other half of symbols.c. */
int puts(const char *);
extern int shared;

int fewer(int a, int unused) { return a; }
int more(int a, int b) { return a + b; }
long long wider(long long a) { return (int)a * 2; }
double ignored(void) { return shared = 9; }
int overridden(void) { return 2; }

static int twice(int a) { return 2 * a; }
int doubled(int) __attribute__((alias("twice")));
int (*const table[])(int) = {twice, doubled};
static int numbers[1000] = {[2] = 77};
int *const inside = &numbers[2];

__attribute__((constructor(101))) static void first(void) { puts("first"); }
__attribute__((destructor(101))) static void last(void) { puts("last"); }
