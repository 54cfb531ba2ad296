# .symver, in definitions and in references.
cat >a.c <<'END'
int old(void) { return 1; }
int new(void) { return 2; }
int same(void) { return 3; }
int retired(void) { return 4; }
int value(void), through_old(void);
int both(void) { return 10 * value() + through_old(); }
__asm__(".symver old, value@V1; .symver new, value@@V2; .symver same, same@@@V1; .symver retired, retired@V1");
END
echo 'int through(void); __asm__(".symver through, value@V1"); int through_old(void) { return through(); }' >b.c
cat >main.c <<'END'
int printf(const char *, ...), value(void), older(void), newer(void), same(void), both(void), gone(void);
__asm__(".symver older, value@V1; .symver newer, value@V2; .symver gone, retired@V1");
int main(void) { printf("%d %d %d %d %d %d\n", value(), older(), newer(), same(), both(), gone()); }
END
echo 'V1 { global: value; same; retired; both; local: *; }; V2 { value; } V1;' >a.map
$GCC -fPIC -c a.c b.c main.c
$CC -shared a.o b.o -Wl,--version-script=a.map -o liba.so
nm -D --defined-only liba.so | grep ' T ' | cut -c18- | sort
for linker in "$CC" "$GCC"; do $linker main.o ./liba.so -o p && $RUN ./p; done
echo 'int value(void); int main(void) { return value() - 2; }' >plain.c
$AR rc liba.a a.o b.o && $CC plain.c liba.a -o p && $RUN ./p && echo from an archive
$CC -shared a.o b.o -o liba.so 2>log || grep -o 'V[12]' log | head -n 1 | cut -c1

# A script can give the older version too.
echo 'int old(void) { return 1; } int value(void) { return 2; }' >c.c
echo '/* for old programs */ "value@V1" = old;' >c.lds
echo 'V1 { local: old; }; V2 { value; } V1;' >c.map
$CC -shared -fPIC c.c c.lds -Wl,--version-script=c.map -o libc2.so && nm -D libc2.so | grep -o 'T value.*' | sort
