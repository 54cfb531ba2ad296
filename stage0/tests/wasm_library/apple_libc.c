/* What a library takes from libSystem and the test loader's stand-in lacks, since that has only system calls. */
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

void *memmove(void *to, const void *from, size_t size) {
    for (size_t step = 0; step < size; step++) {
        size_t at = to < from ? step : size - 1 - step;
        ((char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t size) {
    return memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size) {
    while (size)
        ((char *)to)[--size] = byte;
    return to;
}

int memcmp(const void *first, const void *second, size_t size) {
    for (const unsigned char *a = first, *b = second; size--; a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

void exit(int status) {
    _exit(status);
}

void *calloc(size_t count, size_t size) {
    return mmap(NULL, count * size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
}

/* No address lies in a shared library, so the other two are not called. */
int dladdr(const void *address, void *place) {
    return 0;
}

void *dlopen(const char *file, int flags) {
    return NULL;
}

char *dlerror(void) {
    return NULL;
}
