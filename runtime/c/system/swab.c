/* Exchanging the bytes of pairs. */
#include <unistd.h>

void swab(const void *from, void *to, ssize_t size) {
    const char *source = from;
    char *destination = to;
    for (ssize_t i = 1; i < size; i += 2) {
        char first = source[i - 1];
        destination[i - 1] = source[i];
        destination[i] = first;
    }
}
