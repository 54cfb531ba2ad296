# -r keeps groups, constructors, common and hidden symbols, debug information and sections that are not loaded.
cat >common.h <<'END'
int printf(const char *, ...), shared[SIZE];
static int own = SIZE;
__attribute__((constructor(200 - SIZE))) static void first(void) { printf("%d %s\n", own, __BASE_FILE__); }
__asm__(".pushsection .data.once,\"awG\",%progbits,once,comdat; .globl once; .type once,%object; once: .long 7; .popsection");
__asm__(".pushsection .kept_note,\"\"; .asciz \"" __BASE_FILE__ "\"; .popsection");
END
cat >a.c <<'END'
#define SIZE 1
#include "common.h"
_Thread_local int local = 3;
int concealed(void) { return 4; }
__attribute__((weak)) int chosen(void) { return 0; }
END
cat >b.c <<'END'
#define SIZE 9
#include "common.h"
#include <execinfo.h>
extern _Thread_local int local;
extern int once, member(void), concealed(void) __attribute__((visibility("hidden")));
int chosen(void) { void *frames[9]; return backtrace(frames, 9) > 2; }
int run(void) { return printf("%d %d %d %d %d\n", local, once, concealed(), chosen(), member()); }
END
echo 'int member(void) { return 5; }' >member.c
echo 'int unused(void) { return 6; }' >unused.c
echo 'int run(void); int main(void) { run(); }' >main.c
$GCC -g -gz -fcommon -fPIC -c a.c b.c member.c unused.c && ar rc libm2.a member.o unused.o
$LD -r a.o b.o -o both.o && $CC -r -nostdlib both.o libm2.a -o all.o
nm -g -S all.o | grep -v GLOBAL_OFFSET | cut -c18-
readelf -sW all.o | grep -o 'HIDDEN.* concealed' | cut -c1-6
readelf -gW all.o | grep -c COMDAT
readelf -p .kept_note all.o
readelf -a -w all.o 2>&1 >/dev/null
for linker in "$GCC" "$CC"; do
    $linker main.c all.o -o p && $RUN ./p
    addr2line -s -e p "$(nm p | sed -n 's/ T run$//p')"
done
for flags in -Wl,-S -s; do $CC -shared all.o $flags -o liball.so && readelf -p .kept_note liball.so; done
$CC -r main.c member.c -o sources.o && $GCC sources.o both.o -o p && $RUN ./p
$LD -r member.o member.o -o twice.o 2>/dev/null || echo duplicate

printf 'raw bytes' >data.bin
cat >show.c <<'END'
extern char _binary_data_bin_start[], _binary_data_bin_end[];
int printf(const char *, ...);
int main(void) { printf("%.*s\n", (int)(_binary_data_bin_end - _binary_data_bin_start), _binary_data_bin_start); }
END
$LD -r -b binary data.bin -z noexecstack -o data.o && nm data.o && $CC show.c data.o -o p && $RUN ./p
