/* The files under /etc that hold an entry on each line, such as passwd and services. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

/* An entry is wanted by its name or, if that is null, by its number. A service may also need a protocol. */
struct key {
    const char *name;
    unsigned number;
    const char *protocol;
};

struct table {
    FILE *(*open)(void);
    /* Splits `line` in place to fill in the entry. Returns whether it is well formed and fits `key`, as any
       does if that is null. */
    bool (*parse)(char *line, void *entry, char **list, const struct key *key);
    /* If an entry holds a list, the characters between its items. The parser then gets room for one. */
    const char *separators;
    /* Whether a # begins a comment anywhere, and not only at the start of a line. */
    bool has_trailing_comments;
};

/* Memory from malloc that holds the texts and the list of an entry. */
struct storage {
    char *bytes;
    size_t size;
};

/* The state behind the functions that are not reentrant. */
struct cursor {
    FILE *file;
    struct storage storage;
};

/* These return `entry`, or null at the end or on an error. Only an error sets errno. */
void *__read_entry(const struct table *, FILE *, const struct key *, void *entry, struct storage *);
void *__find_entry(const struct table *, const struct key *, void *entry, struct storage *);
void *__next_entry(const struct table *, struct cursor *, void *entry);

/* Of the entry only the numbers are left to read. */
bool __has_entry(const struct table *, const struct key *, void *entry);

/* Answers as getpwnam_r does. `result` points to a pointer to an entry. */
int __find_entry_in(const struct table *, const struct key *, void *entry, char *buffer, size_t size,
                    void *result);

void __close_cursor(struct cursor *);

/* `aliases` may be null. */
bool __fits_key(const struct key *key, unsigned number, const char *name, char **aliases);
bool __is_listed(const char *name, char **list);

#define BLANKS " \t\r"

/* Fills `list` with the pieces of `text` that are not empty, and a null. Returns their count. */
size_t __split_list(char *text, const char *separators, char **list);

/* Splits at colons into exactly `count` fields, of which the last takes the rest. */
bool __split_fields(char *line, char **fields, int count);

/* Whether the text could be written as a field without becoming several. Null counts as empty. */
bool __is_one_field(const char *text);
