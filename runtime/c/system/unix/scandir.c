/* Reading copies of a directory's entries: one, or all in a sorted list. */
#define _GNU_SOURCE
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "system/unix/kernel.h"

/* Tells the end, at which the entry is null, from a failure. Leaves errno alone. */
static int read_entry(DIR *stream, struct dirent **entry) {
    int old_errno = errno;
    errno = 0;
    int error = (*entry = readdir(stream)) ? 0 : errno;
    errno = old_errno;
    return error;
}

int readdir_r(DIR *stream, struct dirent *copy, struct dirent **result) {
    int error = read_entry(stream, result);
    if (*result)
        *result = memcpy(copy, *result, offsetof(struct dirent, d_name) + strlen((*result)->d_name) + 1);
    return error;
}

int alphasort(const struct dirent **a, const struct dirent **b) {
    return strcoll((*a)->d_name, (*b)->d_name);
}

int versionsort(const struct dirent **a, const struct dirent **b) {
    return strverscmp((*a)->d_name, (*b)->d_name);
}

struct entry_list {
    struct dirent **entries;
    size_t count, capacity;
};

static int append_copy(struct entry_list *list, const struct dirent *entry) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity * 2 + 16;
        struct dirent **larger = realloc(list->entries, list->capacity * sizeof *larger);
        if (!larger)
            return ENOMEM;
        list->entries = larger;
    }
    struct dirent *copy = malloc(entry->d_reclen);
    if (!copy)
        return ENOMEM;
    list->entries[list->count++] = memcpy(copy, entry, entry->d_reclen);
    return 0;
}

int scandir(const char *path, struct dirent ***result, int (*keep)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **)) {
    DIR *stream = opendir(path);
    if (!stream)
        return -1;
    struct entry_list list = {0};
    int error = 0, old_errno = errno;
    for (struct dirent *entry; !error && !(error = read_entry(stream, &entry)) && entry;)
        if (!keep || keep(entry))
            error = append_copy(&list, entry);
    closedir(stream);
    if (error) {
        while (list.count)
            free(list.entries[--list.count]);
        free(list.entries);
        return fail(error);
    }
    errno = old_errno;
    if (compare)
        qsort(list.entries, list.count, sizeof *list.entries, (int (*)(const void *, const void *))compare);
    *result = list.entries;
    return list.count;
}
