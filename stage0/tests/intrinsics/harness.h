/* What the generated test of each intrinsic needs: random operands, and a digest of the results. */
int printf(const char *, ...);

static unsigned long long state, digest;
static unsigned char memory[256] __attribute__((aligned(64)));

static unsigned long long next(void) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return state >> 32 | state * 0x9e3779b97f4a7c15ull << 32;
}

static unsigned long long random_integer(int size) {
    unsigned long long top = 1ull << (8 * size - 1);
    unsigned long long edges[] = {0, 1, -1ull, top, top - 1, next() % 70, -(next() % 70), next() % 8};
    return next() % 2 ? edges[next() % 8] : next();
}

static double random_float(void) {
    double edges[] = {0, -0.0, 0.5, -2.5, 1, 3e9, -1e19, __builtin_inf(), __builtin_nan("")};
    return next() % 4 ? (int)next() / (double)(1 << next() % 30) : edges[next() % 9];
}

/* The kind is `f` for floats, `o` for those but NaN, `i` for integers and `x` for indices into `memory`. */
__attribute__((noinline)) static void fill(void *object, int bytes, int kind, int size) {
    for (int at = 0; at < bytes; at += size) {
        union { unsigned long long bits; float single; double twice; } lane = {random_integer(size)};
        if (kind == 'x') lane.bits %= 24;
        if (kind == 'f' || kind == 'o') {
            double number = random_float();
            if (kind == 'o' && number != number) number = 0;
            if (size == 4) lane.single = number;
            else lane.twice = number;
        }
        __builtin_memcpy((char *)object + at, &lane, size);
    }
}

/* Which NaN comes of two is not promised. */
__attribute__((noinline)) static void note(const void *object, int bytes, int kind, int size) {
    for (int at = 0; at < bytes; at += size) {
        union { unsigned long long bits; float single; double twice; } lane = {0};
        __builtin_memcpy(&lane, (const char *)object + at, size);
        if (kind == 'f' && (size == 4 ? lane.single != lane.single : lane.twice != lane.twice)) lane.bits = 7;
        digest = (digest ^ lane.bits ^ digest >> 29) * 0x100000001b3ull;
    }
}

static void run(const char *name, void (*test)(void)) {
    state = digest = 1;
    for (int round = 0; round < 24; round++) {
        fill(memory, sizeof memory, 'i', 8);
        test();
        note(memory, sizeof memory, 'i', 8);
    }
    printf("%s %llx\n", name, digest);
}
