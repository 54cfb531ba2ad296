/* The name under /proc of an open descriptor, which stands for its file. */
#pragma once
#include <string.h>

struct descriptor_path {
    char text[sizeof "/proc/self/fd/4294967295"];
};

static inline const char *descriptor_path(struct descriptor_path *room, unsigned fd) {
    static const char folder[] = "/proc/self/fd/";
    char *start = room->text + sizeof room->text - 1;
    *start = '\0';
    do
        *--start = '0' + fd % 10;
    while (fd /= 10);
    return memcpy(start - (sizeof folder - 1), folder, sizeof folder - 1);
}
