/* Uses what depends on the size of a page: a thread's guard, valloc, and a block with a mapping of its own. */
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *grow_block(void *unused) {
    char *block = malloc(300001);
    block[300000] = 7;
    return realloc(block, 5000001);
}

int main(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    size_t guard, page = sysconf(_SC_PAGESIZE);
    void *block;
    pthread_attr_init(&attributes);
    pthread_attr_getguardsize(&attributes, &guard);
    if (pthread_create(&thread, NULL, grow_block, NULL) != 0 || pthread_join(thread, &block) != 0)
        return 1;
    printf("page %zu, guard %zu, misaligned by %zu, kept %d\n", page, guard, (uintptr_t)valloc(1) % page,
           ((char *)block)[300000]);
}
