# nm, on every kind of symbol and file.
cat >a.c <<'END'
int initialized = 1, zero, shared __attribute__((common)), puts(const char *);
const long constant = 2;
static int own = 3, own_zero;
_Thread_local int local = 4, local_zero;
extern int maybe __attribute__((weak));
__attribute__((weak)) int weak_variable = 5;
__attribute__((weak)) int weak_function(void) { return own++ + own_zero++ + maybe + puts(""); }
static void *choose(void) { return weak_function; }
int indirect(void) __attribute__((ifunc("choose")));
__asm__(".globl number; number = 42");
END
echo 'V1 { initialized; }; V2 { weak_*; } V1;' >a.map
$GCC -fPIC -c a.c && cp a.o b.o && ar rc liba.a a.o b.o && $GCC -shared a.o -Wl,--version-script=a.map -o liba.so
for flags in "" -g -u --defined-only -n -p -r -S -P -j -A -Bg "-t d" "--size-sort" "-A -P" --format=posix; do
    for files in a.o liba.a "a.o b.o"; do echo "[$flags $files]" && $NM $flags $files; done
done
$NM -D liba.so
$NM --dynamic --extern-only --defined-only --format=posix liba.so
$NM a.c 2>/dev/null || echo refused
