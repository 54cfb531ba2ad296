/* Reading a whole directory into a sorted list. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "system/unix/kernel.h"

int alphasort(const struct dirent **a, const struct dirent **b) {
    return strcoll((*a)->d_name, (*b)->d_name);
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
    while (!error) {
        errno = 0;
        struct dirent *entry = readdir(stream);
        if (!entry) {
            error = errno;
            break;
        }
        if (!keep || keep(entry))
            error = append_copy(&list, entry);
    }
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
