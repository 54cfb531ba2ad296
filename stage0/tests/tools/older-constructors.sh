# .ctors and .dtors run among the newer tables, and -init names a function.
cat >a.c <<'END'
int puts(const char *);
#define SAY(name) static void name(void) { puts(#name); }
#define IN(where, name, ...) __attribute__((used, section(where), aligned(8))) static void (*name[])(void) = {__VA_ARGS__};
SAY(a) SAY(b) SAY(c) SAY(d) SAY(e)
IN(".ctors", first, a, b) IN(".ctors.65035", second, c) IN(".dtors", third, d, e)
__attribute__((constructor(400))) SAY(before)
__attribute__((constructor(600))) SAY(after)
void hook(void) { puts("hook"); }
END
echo 'int main(void) {}' >main.c
$GCC -fPIC -c a.c
for flags in "" "$BUNDLED"; do $CC $flags main.c a.o -o p && $RUN ./p | xargs; done
$CC -shared a.o -Wl,-init,hook -o liba.so && $CC main.c -Wl,--no-as-needed ./liba.so -o p && $RUN ./p | xargs

# So does code in .init and .fini.
cat >parts.c <<'END'
int puts(const char *);
__attribute__((used)) static void in(void) { puts("in"); }
__attribute__((used)) static void out(void) { puts("out"); }
#ifdef __aarch64__
__asm__(".section .init; bl in; .section .fini; bl out; .text");
#else
__asm__(".section .init; call in; .section .fini; call out; .text");
#endif
END
$GCC -fPIC -c parts.c
for flags in "" -no-pie -static "$BUNDLED"; do $CC $flags main.c a.o parts.o -o p && $RUN ./p | xargs; done
$CC -shared parts.o -o liba.so && $CC main.c -Wl,--no-as-needed ./liba.so -o p && $RUN ./p | xargs
