/* Calls the export `deep` on threads whose stacks end in one guard page, with other data below that. */
#include <assert.h>
#include <bootlift.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4 << 10, DATA = 64 << 10, STACK = 128 << 10 };

static void *work(void *unused) {
    puts(bootlift_message(bootlift_call(bootlift_find("deep", 4), NULL, NULL)));
    return unused;
}

int main(void) {
    assert(bootlift_instantiate() == BOOTLIFT_OK);
    /* Each size puts the guard at another place in the frame that meets it. */
    for (size_t stack = STACK; stack < STACK + 4 * PAGE; stack += PAGE) {
        char *data = mmap(NULL, DATA + PAGE + stack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        memset(data, 'x', DATA);
        assert(mprotect(data + DATA, PAGE, PROT_NONE) == 0);
        pthread_t thread;
        pthread_attr_t attributes;
        assert(pthread_attr_init(&attributes) == 0 && pthread_attr_setstack(&attributes, data + DATA + PAGE, stack) == 0);
        assert(pthread_create(&thread, &attributes, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
        for (size_t at = 0; at < DATA; at++)
            assert(data[at] == 'x');
    }
}
