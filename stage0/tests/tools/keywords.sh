# What -z and its kin put into the headers.
echo 'int main(void) {}' >main.c
stack() { readelf -lW p | awk '/GNU_STACK/ { print $6, $7 }'; }
for flags in "" -static "$BUNDLED"; do
    $CC $flags main.c -z execstack -Wl,-z,stack-size=0x200000 -o p && $RUN ./p && stack
    $CC $flags main.c -Wl,-z,max-page-size=0x20000 -o p && $RUN ./p && readelf -lW p | awk '/LOAD/ { print $NF }' | uniq
done
$CC -no-pie main.c -Wl,-Ttext-segment=0x10000000 -o p && $RUN ./p && readelf -lW p | awk '/LOAD/ { print $3; exit }'
for keyword in nodlopen nodelete nodump initfirst interpose nodefaultlib global; do
    $CC -shared main.c -Wl,-z,$keyword -o liba.so && readelf -d liba.so | grep -o 'Flags: .*'
done

# gcc's nested functions run code on the stack.
cat >nested.c <<'END'
__attribute__((noipa)) int call(int (*function)(void)) { return function(); }
int main(int count, char **words) { int inner(void) { return count - 1; } return call(inner); }
END
$GCC -c nested.c -o own.o && $GCC -r own.o -lgcc -z execstack -o nested.o && $CC nested.o -o p 2>log && $RUN ./p && stack && grep -o 'warning: nested.o' log
$CC nested.o -Wl,-z,noexecstack -o p && stack
$CC nested.o -Wl,--fatal-warnings -o p 2>/dev/null || echo fatal
