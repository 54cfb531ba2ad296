# Each operation of ar, and what a linker finds in the result.
mkdir one two out
for name in a b c a_name_longer_than_the_header; do echo "int $name(void) { return sizeof \"$name\"; }" >$name.c; done
echo 'int d(void) { return 40; }' >one/same.c
echo 'int e(void) { return 50; }' >two/same.c
echo 'int printf(const char *, ...), a(), c(), d(), e(); int main(void) { printf("%d\n", a() + c() + d() + e()); }' >main.c
$GCC -c a.c b.c c.c a_name*.c main.c && $GCC -c one/same.c -o one/same.o && $GCC -c two/same.c -o two/same.o
echo odd! >note.txt
show() { echo "$1:" $($AR t libx.a); }
$AR rcv libx.a a.o b.o one/same.o two/same.o && show made
$AR -r -v libx.a b.o note.txt && show replaced
$AR qc libx.a a_name*.o && show appended
$AR rb b.o libx.a c.o && show before
$AR ma note.txt libx.a a.o && show moved
$AR dv libx.a b.o && show deleted
$AR p libx.a note.txt
$AR tv libx.a note.txt
$AR x --output out libx.a c.o a_name*.o && cmp out/c.o c.o && ls out
$AR x libx.a absent.o 2>/dev/null || true
$AR t absent.a 2>/dev/null || echo no archive
$AR r main.c a.o 2>/dev/null || echo not an archive
nm --print-armap libx.a 2>/dev/null | grep ' in '
$GCC main.o libx.a -o p && $RUN ./p

# An index is added, permissions stay, and an archive may be empty.
ar rcS bare.a a.o c.o one/same.o two/same.o && chmod 600 bare.a && $RANLIB bare.a && stat -c %a bare.a
$GCC main.o bare.a -o p && $RUN ./p
$AR rcs empty.a && cat empty.a
echo 'rcs listed.a a.o c.o' >list && $AR @list && $AR t listed.a
