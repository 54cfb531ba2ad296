/* A growing list of strings that it owns. A null follows the last. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct words {
    char **items;
    size_t count, capacity;
};

/* Adds a string from malloc. False if that is null, or if there is no room, and then frees it. */
bool __words_add(struct words *words, char *word);
/* Moves the words to the end of a caller's array, which has `count` of them after `reserved` nulls. */
bool __words_deliver(struct words *words, char ***array, size_t *count, size_t reserved);
/* Frees the words from `first` on, and the list. */
void __words_free(struct words *words, size_t first);

/* A new string of `head`, `length` bytes of `middle`, and `tail`. */
char *__joined(const char *head, const char *middle, size_t length, const char *tail);

/* Takes each backslash away from the character that it protects. */
char *__remove_escapes(char *text);

/* The home folder that ~name stands for, or null. It is the caller's to free. */
char *__home_of(const char *name, size_t length);
