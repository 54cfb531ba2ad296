# Which names an executable exports, and which a library lets others replace.
echo 'int one(void) { return 1; } int two(void) { return 2; } int twin(void) { return 3; } int main(void) {}' >p.c
echo '{ one; }; { extern "C" { tw?; }; };' >list
for flag in --dynamic-list=list --export-dynamic-symbol-list=list '--export-dynamic-symbol=tw*'; do
    $CC p.c "-Wl,$flag" -o p && nm -D -j --defined-only p | xargs
done

echo 'int one(void) { return 1; } int three(void) { return 3; }' >a.c
echo 'int one(void), three(void); int sum(void) { return one() + three(); }' >b.c
cat >main.c <<'END'
int printf(const char *, ...), sum(void);
int one(void) { return 10; }
int three(void) { return 300; }
int main(void) { printf("%d\n", sum()); }
END
$CC -fPIC -c a.c b.c
for flag in -O1 --dynamic-list=list -Bsymbolic,--export-dynamic-symbol=three -Bsymbolic,-Bno-symbolic; do
    $CC -shared a.o b.o -Wl,$flag -o liba.so && $GCC main.c ./liba.so -o p && $RUN ./p
done
