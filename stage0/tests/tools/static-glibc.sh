# glibc's archive: indirect functions, thread-locals, cancellation, and constructors of every kind, each run once.
cat >main.c <<'END'
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static _Thread_local int local = 5;
static void early(void) { puts("early"); }
__attribute__((used, section(".preinit_array"))) static void (*entry)(void) = early;
__attribute__((constructor)) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }
static void clean(void *text) { puts(text); }
static void *thread(void *text) {
    pthread_cleanup_push(clean, text);
    local++;
    pthread_exit(text);
    pthread_cleanup_pop(0);
}
int main(int count, char **words) {
    pthread_t other;
    setlocale(LC_ALL, "C");
    pthread_create(&other, 0, thread, strdup("cleaned")), pthread_join(other, 0);
    close(-1);
    printf("%d %d %.4f %zu %Lg\n", errno, local, sin(count), strlen(words[0]), strtold("1.5", 0));
}
END
$CC -O2 -fPIE -c main.c
for flags in "-static main.c" "-static main.o -Wl,--gc-sections" "-static-pie main.o"; do
    $CC $flags -lm -pthread -o p && $RUN ./p
    readelf -lW p | grep -Eo 'INTERP|GNU_RELRO|DYN '
done
