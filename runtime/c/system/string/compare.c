/* Other names for the comparisons that each architecture's compare.c defines. */
#include <string.h>
#include <strings.h>

/* Every locale here collates by byte. */
int strcoll(const char *a, const char *b) {
    return strcmp(a, b);
}

int bcmp(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size);
}
