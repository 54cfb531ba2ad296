# Flags that change what a name means, with sources, objects and members alike.
cat >main.c <<'END'
int printf(const char *, ...), value(void), member(void), alias(void);
extern char table[], second[];
int main(void) { printf("%d %d %d %d\n", value(), member(), alias(), (int)(second - table)); }
END
echo 'int __real_value(void); int __wrap_value(void) { return 100 + __real_value(); }' >wrap.c
echo 'int value(void) { return 1; } int target(void) { return 7; } char table[16] = {1};' >value.c
echo 'int value(void); int member(void) { return 10 + value(); }' >member.c
$CC -c main.c wrap.c value.c member.c && $AR rc libx.a wrap.o value.o member.o
for libc in "" "$BUNDLED"; do
    for inputs in "main.c wrap.c value.c member.c" "main.o libx.a libx.a"; do
        $CC -O2 $libc $inputs -Wl,--wrap=value,--defsym,alias=target,--defsym=second=table+0x8 -o p && $RUN ./p
    done
done
$CC main.o libx.a -Wl,--defsym=alias=absent,--defsym=second=0 -o p 2>/dev/null || echo no such symbol

echo 'int value(void); int main(void) { return value() - 1; }' >first.c
echo 'int value(void) { return 2; }' >again.c
$CC first.c value.c again.c -Wl,-z,muldefs -o p && $RUN ./p && echo the first holds
$CC first.c value.c -Wl,--require-defined=absent -o p 2>/dev/null || echo required
$CC first.c libx.a -Wl,--gc-sections -u member -o p && nm p | grep -ow member
echo 'void absent(void); int main(int count) { if (count > 9) absent(); }' >lacking.c
$CC -w -static lacking.c -Wl,--unresolved-symbols=ignore-all -o p && $RUN ./p && echo left undefined

echo 'void _exit(int); void begin(void) { _exit(9); }' >begin.c
$CC -nostartfiles begin.c -e begin -o p && { $RUN ./p || echo "status $?"; }

# A library that names a loader is a program too.
loader=$($GCC first.c value.c -o p && readelf -lW p | sed -n 's/.*interpreter: \(.*\)]/\1/p')
echo "const char loader[] __attribute__((section(\".interp\"))) = \"$loader\";" >>begin.c
$CC -shared -fPIC begin.c -Wl,-e,begin -o libp.so && { $RUN ./libp.so || echo "status $?"; }
