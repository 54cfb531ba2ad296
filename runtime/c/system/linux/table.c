/* Reading and searching the files that hold an entry on each line. An entry's memory holds its line, split in
   place, and then its list. */
#define _GNU_SOURCE
#include "system/linux/table.h"

#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A thread that was cancelled in the middle of a lookup would leave a stream and memory behind. */
#define UNCANCELLED(call) \
    ({ \
        int state; \
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state); \
        __auto_type answer = call; \
        pthread_setcancelstate(state, NULL); \
        answer; \
    })

static FILE *open_table(const struct table *table) {
    return UNCANCELLED(table->open());
}

size_t __split_list(char *text, const char *separators, char **list) {
    size_t count = 0;
    for (char *rest = text; (list[count] = strtok_r(rest, separators, &rest));)
        count++;
    return count;
}

bool __split_fields(char *line, char **fields, int count) {
    for (int i = 0; i < count - 1; i++)
        fields[i] = strsep(&line, ":");
    return fields[count - 1] = line;
}

bool __is_one_field(const char *text) {
    return !text || !strpbrk(text, ":\n");
}

bool __is_listed(const char *name, char **list) {
    for (; list && *list; list++)
        if (!strcmp(*list, name))
            return true;
    return false;
}

bool __fits_key(const struct key *key, unsigned number, const char *name, char **aliases) {
    if (key && key->name)
        return !strcmp(key->name, name) || __is_listed(key->name, aliases);
    return !key || key->number == number;
}

/* With the null at its end, and room to align it. */
static size_t list_size(const struct table *table, const char *line) {
    size_t count = 2;
    if (!table->separators)
        return 0;
    for (; *(line += strspn(line, table->separators)); line += strcspn(line, table->separators))
        count++;
    return count * sizeof(char *);
}

static bool parse_into(const struct table *table, const char *line, const struct key *key, void *entry,
                       char *buffer) {
    uintptr_t end = (uintptr_t)stpcpy(buffer, line);
    return table->parse(buffer, entry, (char **)(end & -sizeof(char *)) + 1, key);
}

static bool reserve(struct storage *storage, size_t size) {
    if (size > storage->size) {
        free(storage->bytes);
        storage->bytes = malloc(2 * size);
        storage->size = storage->bytes ? 2 * size : 0;
    }
    return storage->bytes;
}

/* Leaves the entry's line in `line`. */
static void *scan(const struct table *table, FILE *file, const struct key *key, void *entry,
                  struct storage *storage, struct storage *line) {
    while (getline(&line->bytes, &line->size, file) > 0) {
        char *text = line->bytes;
        size_t length = strcspn(text, table->has_trailing_comments ? "#\n" : "\n");
        text[length] = '\0';
        if (!length || *text == '#' || (key && key->name && !strstr(text, key->name)))
            continue;
        /* At most every other character begins an item. */
        if (!reserve(storage, length + 1 + (length / 2 + 3) * sizeof(char *)))
            break;
        if (parse_into(table, text, key, entry, storage->bytes))
            return entry;
    }
    return NULL;
}

void *__read_entry(const struct table *table, FILE *file, const struct key *key, void *entry,
                   struct storage *storage) {
    struct storage line = {0};
    entry = UNCANCELLED(scan(table, file, key, entry, storage, &line));
    free(line.bytes);
    return entry;
}

void *__find_entry(const struct table *table, const struct key *key, void *entry, struct storage *storage) {
    struct cursor cursor = {open_table(table)};
    entry = cursor.file ? __read_entry(table, cursor.file, key, entry, storage) : NULL;
    __close_cursor(&cursor);
    return entry;
}

bool __has_entry(const struct table *table, const struct key *key, void *entry) {
    struct storage storage = {0};
    bool is_found = __find_entry(table, key, entry, &storage);
    free(storage.bytes);
    return is_found;
}

/* Only the line that is wanted has to fit in the buffer. */
int __find_entry_in(const struct table *table, const struct key *key, void *entry, char *buffer, size_t size,
                    void *result) {
    int earlier_error = errno;
    struct cursor cursor = {open_table(table)};
    struct storage line = {0};
    void *found = NULL;
    if (cursor.file) {
        errno = 0;
        found = UNCANCELLED(scan(table, cursor.file, key, entry, &cursor.storage, &line));
    }
    int error = found || (cursor.file && feof(cursor.file)) ? 0 : errno;
    if (found && strlen(line.bytes) + 1 + list_size(table, line.bytes) > size) {
        found = NULL;
        error = ERANGE;
    }
    if (found)
        parse_into(table, line.bytes, key, entry, buffer);
    memcpy(result, &found, sizeof found);
    free(line.bytes);
    free(cursor.storage.bytes);
    __close_cursor(&cursor);
    errno = error ?: earlier_error;
    return error;
}

void *__next_entry(const struct table *table, struct cursor *cursor, void *entry) {
    if (!cursor->file && !(cursor->file = open_table(table)))
        return NULL;
    return __read_entry(table, cursor->file, NULL, entry, &cursor->storage);
}

/* The last entry stays readable. */
void __close_cursor(struct cursor *cursor) {
    if (cursor->file)
        UNCANCELLED(fclose(cursor->file));
    cursor->file = NULL;
}
