# As cc, the defaults and the names of outputs are gcc's.
cat >a.c <<'END'
#include <stdio.h>
int main(void) {
#if defined __GLIBC__ && !defined __OPTIMIZE__
    puts("glibc, unoptimized");
#endif
}
END
$CC a.c -o named.o && $RUN ./named.o
readelf -n named.o | grep -c 'Build ID'
$CC -S a.c && ls a.s && rm a.s
mkdir out && $CC -pipe -save-temps=obj -c a.c -o out/a.o 2>/dev/null && ls out
$CC --param max-inline-insns-single=9 -fexceptions -fno-ident -B out -frecord-gcc-switches -fdiagnostics-color=never -c a.c
[ "$($CC -dumpfullversion)" = "$(echo __GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__ | $CC -E -P - | tr ' ' .)" ] && echo one version

# What build systems look for.
$CC --version | grep -c 'Free Software Foundation'
$CC -v 2>&1 | grep -c '^gcc version'
$CC -Wl,--version 2>/dev/null | grep -c '^GNU ld'
$LD -v | grep -c '^GNU ld'
$LD --help | grep -c ': supported targets:.* elf'
$AR -h | grep -o '\[[DT]\]' | sort -u
$STRIP -V | grep -c '^GNU strip'

# Some options have a long spelling too.
$CC --print-multi-directory && $CC --shared -fPIC --include stdio.h a.c -o liba.so && ls liba.so

# cgo and editors read the places in the messages, and cgo needs them all.
seq -f 'int f%g(void) { return absent; }' 30 >wrong.c
for flag in -w -fmax-errors=3; do $CC $flag -c wrong.c 2>&1 | grep -o '^wrong.c:[0-9]*:[0-9]*: error:' | tail -n 1; done
