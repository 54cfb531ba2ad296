# What each level of strip leaves, of files from both compilers. They must still work.
cat >a.c <<'END'
static int hidden = 6;
__attribute__((noinline)) static int helper(int x) { return x * hidden++; }
int answer(void) { return helper(7); }
END
echo 'int printf(const char *, ...), answer(void); int main(void) { printf("%d\n", answer()); }' >main.c
left() {
    readelf -SWs "$1" 2>&1 | grep -Ewo 'debug_info|symtab|helper|answer|comment|Warning|Error' | sort -u | xargs echo "$1:"
}
for compiler in "$GCC" "$CC"; do
    $compiler -g -fPIC -c a.c main.c && $compiler -shared a.o -o liba.so && $compiler main.o a.o -o p
    for flag in "" -g --strip-unneeded -x "-K helper" "-N answer"; do
        echo "[$flag]"
        $STRIP $flag -R .comment p -o q && left q && $RUN ./q
        $STRIP $flag -R .comment liba.so -o libq.so && left libq.so && $GCC main.o ./libq.so -o q && $RUN ./q
    done
    for flag in -g --strip-unneeded; do
        rm -f liba.a && ar rc liba.a a.o && $STRIP $flag --remove-section=.comment liba.a && left liba.a | sed 's/ helper//'
        $GCC main.o liba.a -o q && $RUN ./q
    done
done
$GCC -static main.o a.o -o p && chmod 700 p && $STRIP p && stat -c %a p && $RUN ./p
$STRIP a.c 2>/dev/null || echo refused
