/* The checked functions of string.h. */
#define _GNU_SOURCE
#include <string.h>

#include "libc/fortify/room.h"
#include "system/system.h"

void __chk_fail(void) {
    __abort_with("a call would overflow its buffer\n");
}

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room) {
    require_room(size, room);
    return memcpy(to, from, size);
}

void *__memmove_chk(void *to, const void *from, size_t size, size_t room) {
    require_room(size, room);
    return memmove(to, from, size);
}

void *__mempcpy_chk(void *to, const void *from, size_t size, size_t room) {
    require_room(size, room);
    return mempcpy(to, from, size);
}

void *__memset_chk(void *to, int byte, size_t size, size_t room) {
    require_room(size, room);
    return memset(to, byte, size);
}

void __explicit_bzero_chk(void *to, size_t size, size_t room) {
    require_room(size, room);
    explicit_bzero(to, size);
}

char *__strcpy_chk(char *to, const char *from, size_t room) {
    require_room(strlen(from) + 1, room);
    return strcpy(to, from);
}

char *__stpcpy_chk(char *to, const char *from, size_t room) {
    require_room(strlen(from) + 1, room);
    return stpcpy(to, from);
}

char *__strncpy_chk(char *to, const char *from, size_t size, size_t room) {
    require_room(size, room);
    return strncpy(to, from, size);
}

char *__stpncpy_chk(char *to, const char *from, size_t size, size_t room) {
    require_room(size, room);
    return stpncpy(to, from, size);
}

char *__strcat_chk(char *to, const char *from, size_t room) {
    require_room(strnlen(to, room) + strlen(from) + 1, room);
    return strcat(to, from);
}

char *__strncat_chk(char *to, const char *from, size_t size, size_t room) {
    require_room(strnlen(to, room) + strnlen(from, size) + 1, room);
    return strncat(to, from, size);
}

#ifdef __APPLE__
size_t __strlcpy_chk(char *to, const char *from, size_t size, size_t room) {
    require_room(size, room);
    return strlcpy(to, from, size);
}

size_t __strlcat_chk(char *to, const char *from, size_t size, size_t room) {
    require_room(size, room);
    return strlcat(to, from, size);
}
#endif
