/* Finding a byte, or one of a set. */
#define _GNU_SOURCE
#include <limits.h>
#include <string.h>

#include "system/string/machine.h"

__attribute__((noinline)) size_t strlen(const char *text) {
    return length_of(text);
}

size_t strnlen(const char *text, size_t most) {
    return bounded_length_of(text, most);
}

void *memchr(const void *bytes, int byte, size_t size) {
    size_t at = size ? find_byte(bytes, repeat_byte(byte), size) : 0;
    return at < size ? (char *)bytes + at : NULL;
}

char *strchrnul(const char *text, int byte) {
    return (char *)text + find_byte_or_zero(text, repeat_byte(byte), NO_LIMIT);
}

char *strchr(const char *text, int byte) {
    text += find_byte_or_zero(text, repeat_byte(byte), NO_LIMIT);
    return *text == (char)byte ? (char *)text : NULL;
}

char *index(const char *text, int byte) {
    return strchr(text, byte);
}

char *rindex(const char *text, int byte) {
    return strrchr(text, byte);
}

__attribute__((noinline)) size_t __span_by_table(const char *text, const char *set, char is_inside) {
    char stops[UCHAR_MAX + 1];
    memset(stops, is_inside, sizeof stops);
    for (; *set; set++)
        stops[(unsigned char)*set] = !is_inside;
    stops[0] = 1;
    size_t length = 0;
    while (!stops[(unsigned char)text[length]])
        length++;
    return length;
}

char *strpbrk(const char *text, const char *set) {
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

char *strsep(char **rest, const char *separators) {
    char *token = *rest;
    if (token && (*rest = strpbrk(token, separators)))
        *(*rest)++ = '\0';
    return token;
}

char *strtok_r(char *text, const char *separators, char **rest) {
    char *token = text ? text : *rest;
    if (!token)
        return NULL;
    token += strspn(token, separators);
    *rest = token + strcspn(token, separators);
    if (*rest == token)
        return NULL;
    if (**rest)
        *(*rest)++ = '\0';
    return token;
}

char *strtok(char *text, const char *separators) {
    static char *rest;
    return strtok_r(text, separators, &rest);
}

int ffsll(long long bits) {
    return bits ? __builtin_ctzll(bits) + 1 : 0;
}

int ffsl(long bits) {
    return ffsll(bits);
}

int ffs(int bits) {
    return ffsll(bits);
}

void *rawmemchr(const void *bytes, int byte) {
    return memchr(bytes, byte, __PTRDIFF_MAX__);
}
