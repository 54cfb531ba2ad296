/* ftw and nftw. A folder is read whole and closed before its entries are visited, so any limit on descriptors
   is kept. PATH_MAX bounds the recursion. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libc/files/words.h"

typedef unsigned long long identity[2];

struct walk {
    int (*visit)(const char *, const struct stat *, int, struct FTW *);
    int (*visit_simply)(const char *, const struct stat *, int);
    int flags;
    char *origin;  /* under FTW_CHDIR, the folder that the walk began in */
    void *folders; /* where links are followed, a tree of the identities of those seen */
    dev_t device;
    char path[PATH_MAX];
};

struct file {
    struct FTW place;
    struct stat status;
};

static int call_visitor(struct walk *walk, const struct file *entry, int kind) {
    if (walk->visit_simply)
        return walk->visit_simply(walk->path, &entry->status, kind == FTW_SLN ? FTW_NS : kind);
    struct FTW place = entry->place;
    return walk->visit(walk->path, &entry->status, kind, &place);
}

/* Under FTW_CHDIR the walk is in the entry's folder only for the call, so that its own paths stay good. */
static int report(struct walk *walk, const struct file *entry, int kind) {
    if (!walk->origin || entry->place.base == 0)
        return call_visitor(walk, entry, kind);
    char *name = walk->path + entry->place.base, first = *name;
    *name = '\0';
    int result = chdir(walk->path);
    *name = first;
    if (result == 0)
        result = call_visitor(walk, entry, kind);
    return chdir(walk->origin) < 0 ? -1 : result;
}

/* The kind of the file, or -1. Only the start of the walk must exist. */
static int examine(const struct walk *walk, struct file *entry) {
    struct stat *status = &entry->status;
    bool follows_links = !(walk->flags & FTW_PHYS);
    if ((follows_links ? stat(walk->path, status) : lstat(walk->path, status)) == 0)
        return S_ISDIR(status->st_mode) ? FTW_D : S_ISLNK(status->st_mode) ? FTW_SL : FTW_F;
    int error = errno;
    if (follows_links && (error == ENOENT || error == ELOOP) && lstat(walk->path, status) == 0)
        return FTW_SLN;
    errno = error;
    return entry->place.level > 0 && (error == EACCES || error == ENOENT) ? FTW_NS : -1;
}

static int compare_identities(const void *left, const void *right) {
    return memcmp(left, right, sizeof(identity));
}

/* Links may form cycles, and give exponentially many ways to a folder. Returns 1 if the folder is new, 0 if
   it is not, and -1 without memory. */
static int remember(struct walk *walk, const struct stat *status) {
    void *key = malloc(sizeof(identity));
    if (!key)
        return -1;
    memcpy(key, (identity){status->st_dev, status->st_ino}, sizeof(identity));
    void **node = tsearch(key, &walk->folders, compare_identities);
    if (node && *node == key)
        return 1;
    free(key);
    return node ? 0 : -1;
}

static bool read_names(const char *path, struct words *names) {
    DIR *listing = opendir(path);
    if (!listing)
        return false;
    for (struct dirent *entry; errno = 0, (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !__words_add(names, strdup(name)))
            break;
    }
    int error = errno;
    closedir(listing);
    errno = error;
    return error == 0;
}

static int visit(struct walk *walk, struct file *entry);

static int visit_children(struct walk *walk, const struct file *parent, const struct words *names) {
    size_t length = strlen(walk->path), base = length + (walk->path[length - 1] != '/');
    int result = 0;
    for (size_t i = 0; i < names->count && result == 0; i++) {
        if (base + strlen(names->items[i]) >= sizeof walk->path) {
            errno = ENAMETOOLONG;
            return -1;
        }
        walk->path[base - 1] = '/';
        strcpy(walk->path + base, names->items[i]);
        result = visit(walk, &(struct file){{base, parent->place.level + 1}});
    }
    walk->path[length] = '\0';
    return result;
}

static int visit_folder(struct walk *walk, const struct file *entry) {
    struct words names = {0};
    int result = 0;
    if (!read_names(walk->path, &names)) {
        result = errno == EACCES ? report(walk, entry, FTW_DNR) : -1;
    } else if (walk->flags & FTW_DEPTH) {
        result = visit_children(walk, entry, &names) ?: report(walk, entry, FTW_DP);
    } else {
        result = report(walk, entry, FTW_D) ?: visit_children(walk, entry, &names);
    }
    __words_free(&names, 0);
    return result;
}

static int visit(struct walk *walk, struct file *entry) {
    int kind = examine(walk, entry);
    if (kind < 0)
        return -1;
    if (entry->place.level == 0)
        walk->device = entry->status.st_dev;
    if (kind != FTW_NS && (walk->flags & FTW_MOUNT) && entry->status.st_dev != walk->device)
        return 0;
    if (kind != FTW_D)
        return report(walk, entry, kind);
    int is_new = walk->flags & FTW_PHYS ? 1 : remember(walk, &entry->status);
    return is_new > 0 ? visit_folder(walk, entry) : is_new;
}

static int start(struct walk *walk, const char *path) {
    size_t end = strlcpy(walk->path, path, sizeof walk->path);
    if (end >= sizeof walk->path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    while (end > 1 && path[end - 1] == '/')
        walk->path[--end] = '\0';
    if ((walk->flags & FTW_CHDIR) && !(walk->origin = getcwd(NULL, 0)))
        return -1;
    const char *slash = strrchr(walk->path, '/');
    int result = visit(walk, &(struct file){{slash ? slash + 1 - walk->path : 0}});
    tdestroy(walk->folders, free);
    free(walk->origin);
    return result;
}

int ftw(const char *path, int (*visitor)(const char *, const struct stat *, int), int descriptors) {
    return start(&(struct walk){.visit_simply = visitor}, path);
}

int nftw(const char *path, int (*visitor)(const char *, const struct stat *, int, struct FTW *),
         int descriptors, int flags) {
    return start(&(struct walk){visitor, .flags = flags}, path);
}
