/* The checked ways of reading a stream. A line is refused only if it turns out to be too long. */
#include <stdio.h>
#include <wchar.h>

#include "libc/fortify/room.h"

static size_t product(size_t size, size_t count) {
    size_t total;
    if (__builtin_mul_overflow(size, count, &total))
        __chk_fail();
    return total;
}

size_t __fread_chk(void *to, size_t room, size_t size, size_t count, FILE *stream) {
    require_room(product(size, count), room);
    return fread(to, size, count, stream);
}

size_t __fread_unlocked_chk(void *to, size_t room, size_t size, size_t count, FILE *stream) {
    require_room(product(size, count), room);
    return fread_unlocked(to, size, count, stream);
}

#define CHECKED_LINE_READER(name, character, get, end) \
    character *__##name##_chk(character *line, size_t room, int size, FILE *stream) { \
        if (size <= 0 || (size_t)size <= room) \
            return name(line, size, stream); \
        size_t length = 0; \
        __typeof__(end) c = 0; \
        flockfile(stream); \
        while (c != '\n' && (c = get(stream)) != end) { \
            require_room(length + 2, room); \
            line[length++] = c; \
        } \
        funlockfile(stream); \
        if (length == 0 || (c == end && !feof(stream))) \
            return NULL; \
        line[length] = 0; \
        return line; \
    }

CHECKED_LINE_READER(fgets, char, getc_unlocked, EOF)
CHECKED_LINE_READER(fgetws, wchar_t, getwc, WEOF)
