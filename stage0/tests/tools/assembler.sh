# The command line of as, and the same flags behind cc.
mkdir headers && echo '.long 3' >headers/part.s
cat >a.s <<'END'
.data
.globl table
table: .long FIRST, SECOND
.include "part.s"
.section .note.GNU-stack,"",%progbits
END
echo 'int printf(const char *, ...); extern int table[]; int main(void) { printf("%d %d %d\n", *table, table[1], table[2]); }' >main.c
try() { $GCC main.c "$1" -o p && $RUN ./p && rm "$1"; }
$AS --noexecstack -I headers --defsym FIRST=0x10 --defsym=SECOND=-2 a.s -o a.o --MD a.d && try a.o && grep -o headers/part.s a.d
$AS -Iheaders --defsym FIRST=1 --defsym SECOND=2 <a.s && try a.out
cp a.s a.txt && $CC -c -x assembler a.txt -Wa,-I,headers,--defsym,FIRST=4 -Xassembler --defsym=SECOND=5 && try a.o
$CC -r -nostdlib -x assembler-with-cpp -DFIRST=6 -DSECOND=7 -Wa,-Iheaders a.txt -o a.o && try a.o
$AS --version | grep -c '^GNU assembler'
