/* What glob, nftw and wordexp share. */
#define _GNU_SOURCE
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libc/files/words.h"

enum { FIRST_CAPACITY = 8, USER_ENTRY_SIZE = 4096 };

bool __words_add(struct words *words, char *word) {
    if (word && words->count + 2 > words->capacity) {
        size_t capacity = FIRST_CAPACITY + 2 * words->count;
        char **items = reallocarray(words->items, capacity, sizeof *items);
        if (!items) {
            free(word);
            return false;
        }
        words->items = items;
        words->capacity = capacity;
    }
    if (word) {
        words->items[words->count++] = word;
        words->items[words->count] = NULL;
    }
    return word;
}

bool __words_deliver(struct words *words, char ***array, size_t *count, size_t reserved) {
    size_t kept = reserved + *count, total = kept + words->count + 1;
    char **items = total > reserved ? reallocarray(*array, total, sizeof *items) : NULL;
    if (items) {
        if (!*array)
            memset(items, 0, reserved * sizeof *items);
        for (size_t i = 0; i < words->count; i++)
            items[kept + i] = words->items[i];
        items[total - 1] = NULL;
        *array = items;
        *count += words->count;
    }
    __words_free(words, items ? words->count : 0);
    return items;
}

void __words_free(struct words *words, size_t first) {
    for (size_t i = first; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}

char *__joined(const char *head, const char *middle, size_t length, const char *tail) {
    char *text = malloc(strlen(head) + length + strlen(tail) + 1);
    if (text)
        strcpy(mempcpy(stpcpy(text, head), middle, length), tail);
    return text;
}

char *__remove_escapes(char *text) {
    char *from = text, *to = text;
    do
        from += from[0] == '\\' && from[1];
    while ((*to++ = *from++));
    return text;
}

char *__home_of(const char *name, size_t length) {
    const char *home = length == 0 ? getenv("HOME") : NULL;
    if (home)
        return strdup(home);
    struct passwd entry, *found = NULL;
    char buffer[USER_ENTRY_SIZE], *user = strndup(name, length);
    if (length == 0)
        getpwuid_r(getuid(), &entry, buffer, sizeof buffer, &found);
    else if (user)
        getpwnam_r(user, &entry, buffer, sizeof buffer, &found);
    free(user);
    return found ? strdup(found->pw_dir) : NULL;
}
