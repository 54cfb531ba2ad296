# An indirect function has one address, in every kind of output.
cat >a.c <<'END'
static int two(void) { return 2; }
static int three(void) { return 3; }
static void *choose(unsigned long features) {
#ifdef __aarch64__
    if ((features & 3) != 3) return 0;
#endif
    return two;
}
static void *choose_own(void) { return three; }
int indirect(void) __attribute__((ifunc("choose")));
static int own(void) __attribute__((ifunc("choose_own")));
int (*table[])(void) = {indirect, own};
int inside(void) { return 10 * indirect() + own(); }
END
cat >main.c <<'END'
int printf(const char *, ...), indirect(void), inside(void);
extern int (*table[])(void);
int main(void) { printf("%d %d %d %d\n", indirect(), inside(), table[1](), table[0]()); }
END
$GCC -O2 -fPIC -c a.c main.c
for flags in -pie -no-pie -static -Wl,-z,now "$BUNDLED"; do $CC main.o a.o $flags -o p && $RUN ./p; done
for flags in -Wl,-z,lazy -Wl,-z,now; do
    $CC -shared a.o $flags -o liba.so
    for linker in "$CC" "$GCC"; do $linker main.o ./liba.so -o p && $RUN ./p; done
done
