# ld by itself, and behind gcc.
mkdir bin && ln -s "$(command -v $LD)" bin/ld
echo 'int value(void) { return 7; }' >a.c
echo 'int printf(const char *, ...), value(void); int main(void) { printf("%d\n", value()); }' >main.c
$GCC -Bbin/ -shared -fPIC a.c -o liba.so
for flags in "./liba.so -pie" "./liba.so -no-pie" "a.c -static" "a.c -static-pie"; do
    $GCC -Bbin/ main.c $flags -o p && $RUN ./p
done

cat >bare.c <<'END'
int value(void);
void _start(void) {
#ifdef __aarch64__
    register long status __asm__("x0") = value();
    __asm__("mov x8, 93; svc 0" : : "r"(status));
#else
    __asm__("syscall" : : "a"(60), "D"(value()));
#endif
}
END
$GCC -fPIC -c bare.c a.c && ar rc libstatic.a a.o && echo 'bare.o -L. -lstatic' >inputs
$LD @inputs -Map map && { $RUN ./a.out || echo "status $?"; } && readelf -lW a.out | grep -c INTERP || true
grep -q "$(nm a.out | sed -n 's/ T value$//p') *value" map && grep -q 'libstatic.a(a.o)' map && echo mapped
$GCC -c main.c && $CC main.o -Wl,@inputs -nostartfiles -o p && { $RUN ./p || echo "status $?"; }
$LD -shared -soname libb.so.1 a.o -o libb.so && readelf -d libb.so | grep -Eo '\[libb.*|NEEDED'
$LD bare.o -o p 2>log || grep -ow value log
