# A thin archive names files from its own folder, and takes in another's.
mkdir -p lib/deep src
echo 'int a(void) { return 1; }' >src/a.c
echo 'int b(void) { return 20; }' >b.c
echo 'int printf(const char *, ...), a(), b(); int main(void) { printf("%d\n", a() + b()); }' >main.c
$CC -c src/a.c -o src/a.o && $CC -c b.c main.c
$AR csrDT lib/deep/liba.a src/a.o && $AR rc --thin lib/liball.a lib/deep/liba.a b.o
head -c 8 lib/liball.a && grep -a '\.o/$' lib/liball.a | sed 's/.*`//'
$NM -j lib/liball.a
for linker in "$CC" "$GCC"; do $linker main.o -Llib -lall -o p && $RUN ./p; done
(cd src && $CC ../main.o -Wl,--whole-archive,../lib/liball.a,--no-whole-archive -o p && $RUN ./p)
rm b.o
$CC main.o lib/liball.a -o p 2>log || grep -o 'b\.o' log | head -n 1
