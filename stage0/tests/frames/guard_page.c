/* However a thread's stack is asked to grow past its guard page, the thread must stop there. */
#include <alloca.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, STACK = 64 * PAGE, BELOW = 64 * PAGE };
#define APART __attribute__((noinline)) static

APART void use(volatile char *bytes) { *bytes = 'x'; }

/* Each touches only the lowest of its bytes, and calls itself for as long as there is room. */
#define FIXED(name, size) APART void name(size_t unused) { char bytes[size]; use(bytes), name(0), use(bytes); }
FIXED(under_a_page, 4064)
FIXED(one_page, 4096)
FIXED(three_pages, 3 * PAGE + 900)
FIXED(many_pages, 40 * PAGE + 2000)
APART void array(size_t size) { char bytes[size]; use(bytes), array(size), use(bytes); }
APART void array_below_a_frame(size_t size) {
    char fixed[1000], bytes[size];
    use(bytes), array_below_a_frame(size), use(fixed);
}
APART void untouched_pieces(size_t size) {
    char *bytes = 0;
    for (size_t total = 0; total < STACK + 4 * PAGE; total += size) {
        bytes = alloca(size);
        __asm__ volatile("" : : "r"(bytes));
    }
    use(bytes);
}

static const struct { void (*grow)(size_t); size_t size; } WAYS[] = {
    {under_a_page}, {one_page}, {three_pages}, {many_pages}, {array, 4090}, {array, PAGE}, {array, 5 * PAGE + 8},
    {array, STACK + 9 * PAGE}, {array, -2 * PAGE}, {array_below_a_frame, 4000}, {untouched_pieces, 3000},
};
static size_t way, shift;

static void *work(void *unused) {
    use(alloca(shift + 1));
    WAYS[way].grow(WAYS[way].size);
    return 0;
}

int main(void) {
    char *area = mmap(0, BELOW + PAGE + STACK, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    mprotect(area + BELOW, PAGE, PROT_NONE);
    for (way = 0; way < sizeof WAYS / sizeof *WAYS; way++)
        for (shift = 0; shift < PAGE; shift += 1360) {
            if (!fork()) {
                pthread_attr_t attributes;
                pthread_t thread;
                close(2);
                pthread_attr_init(&attributes);
                pthread_attr_setstack(&attributes, area + BELOW + PAGE, STACK);
                pthread_create(&thread, &attributes, work, 0);
                _exit(pthread_join(thread, 0));
            }
            int status;
            wait(&status);
            if (!WIFSIGNALED(status) || memchr(area, 'x', BELOW))
                return printf("way %zu passed the guard, from %zu\n", way, shift);
        }
}
