/* A table that the linker gathers, to which nothing else refers. */
#include <stdio.h>

struct entry {
    const char *name;
    int values[2];
};

#define ENTRY(name, value) \
    __attribute__((section("entries"), used)) static struct entry name = {#name, {value}}

ENTRY(first, 1);
ENTRY(second, 20);
__attribute__((section("entries"), used)) static struct entry zeros;
extern struct entry __start_entries[], __stop_entries[];
extern char __start_chosen[], __stop_chosen[];

__attribute__((section("chosen"), noinline)) int moved(int x) { return x + 1; }

static void early(void) { puts("early"); }
__attribute__((section(".init_array"), used)) static void (*hook)(void) = early;

int main(void) {
    int sum = 0;
    for (struct entry *entry = __start_entries; entry < __stop_entries; entry++)
        sum += ++entry->values[0];
    char *volatile code = (char *)moved;
    printf("%d %d %d\n", (int)(__stop_entries - __start_entries), sum, code >= __start_chosen && code < __stop_chosen);
}
