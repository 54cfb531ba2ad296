/* Shared memory and semaphores that have names. Both are files in /dev/shm. */
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/lock.h"
#include "system/unix/kernel.h"

#define FOLDER "/dev/shm/"
#define SEMAPHORE_PREFIX "sem."

enum { PATH_SIZE = sizeof FOLDER + NAME_MAX, OPEN_FLAGS = O_NOFOLLOW | O_CLOEXEC };

/* Opening a semaphore again must give the same address. Guarded by NAMED_SEMAPHORES_LOCK. */
static struct opened {
    struct opened *next;
    sem_t *semaphore;
    dev_t device;
    ino_t file;
    size_t uses;
} *opened_semaphores;

static int make_path(char path[PATH_SIZE], const char *prefix, const char *name) {
    name += strspn(name, "/");
    if (!*name || strchr(name, '/'))
        return fail(EINVAL);
    if (strlen(prefix) + strlen(name) > NAME_MAX)
        return fail(ENAMETOOLONG);
    stpcpy(stpcpy(stpcpy(path, FOLDER), prefix), name);
    return 0;
}

static int remove_name(const char *prefix, const char *name) {
    char path[PATH_SIZE];
    if (make_path(path, prefix, name) < 0 || unlink(path) < 0)
        return fail(errno == EPERM ? EACCES : errno == EINVAL ? ENOENT : errno);
    return 0;
}

int shm_open(const char *name, int flags, mode_t mode) {
    char path[PATH_SIZE];
    return make_path(path, "", name) < 0 ? -1 : POSIX(openat, AT_FDCWD, path, flags | OPEN_FLAGS, mode);
}

int shm_unlink(const char *name) {
    return remove_name("", name);
}

int sem_unlink(const char *name) {
    return remove_name(SEMAPHORE_PREFIX, name);
}

/* The file gets its name only once it is complete. */
static int create_semaphore(const char *path, mode_t mode, unsigned value) {
    sem_t semaphore;
    if (sem_init(&semaphore, 1, value) < 0)
        return -1;
    char draft[PATH_SIZE];
    int fd, attempt = 0;
    do
        snprintf(draft, sizeof draft, FOLDER "new-semaphore-%d-%d", getpid(), attempt++);
    while ((fd = open(draft, O_RDWR | O_CREAT | O_EXCL | OPEN_FLAGS, mode)) < 0 && errno == EEXIST);
    if (fd < 0)
        return -1;
    int is_made = write(fd, &semaphore, sizeof semaphore) == sizeof semaphore && link(draft, path) == 0;
    KERNEL(unlinkat, AT_FDCWD, draft, 0);
    if (!is_made)
        KERNEL(close, fd);
    return is_made ? fd : -1;
}

/* Another process may make or remove the file between any two steps. */
static int open_semaphore(const char *path, int flags, mode_t mode, unsigned value) {
    int must_create = (flags & O_CREAT) && (flags & O_EXCL);
    for (;;) {
        if (!must_create) {
            int fd = open(path, O_RDWR | OPEN_FLAGS);
            if (fd >= 0 || errno != ENOENT || !(flags & O_CREAT))
                return fd;
        }
        int fd = create_semaphore(path, mode, value);
        if (fd >= 0 || errno != EEXIST || must_create)
            return fd;
    }
}

static sem_t *map_semaphore(int fd) {
    struct stat status;
    if (fstat(fd, &status) < 0)
        return SEM_FAILED;
    struct opened *entry = opened_semaphores;
    while (entry && (entry->device != status.st_dev || entry->file != status.st_ino))
        entry = entry->next;
    if (!entry) {
        if (!(entry = malloc(sizeof *entry)))
            return SEM_FAILED;
        sem_t *semaphore = mmap(NULL, sizeof *semaphore, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (semaphore == MAP_FAILED) {
            free(entry);
            return SEM_FAILED;
        }
        *entry = (struct opened){opened_semaphores, semaphore, status.st_dev, status.st_ino};
        opened_semaphores = entry;
    }
    entry->uses++;
    return entry->semaphore;
}

sem_t *sem_open(const char *name, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    unsigned value = flags & O_CREAT ? va_arg(rest, unsigned) : 0;
    va_end(rest);
    char path[PATH_SIZE];
    if (make_path(path, SEMAPHORE_PREFIX, name) < 0)
        return SEM_FAILED;
    __lock(NAMED_SEMAPHORES_LOCK);
    int fd = open_semaphore(path, flags, mode, value);
    sem_t *semaphore = fd < 0 ? SEM_FAILED : map_semaphore(fd);
    if (fd >= 0)
        KERNEL(close, fd);
    __unlock(NAMED_SEMAPHORES_LOCK);
    return semaphore;
}

int sem_close(sem_t *semaphore) {
    __lock(NAMED_SEMAPHORES_LOCK);
    struct opened **place = &opened_semaphores, *entry;
    while ((entry = *place) && entry->semaphore != semaphore)
        place = &entry->next;
    int is_known = entry != NULL;
    if (is_known && --entry->uses == 0) {
        *place = entry->next;
        munmap(semaphore, sizeof *semaphore);
        free(entry);
    }
    __unlock(NAMED_SEMAPHORES_LOCK);
    return is_known ? 0 : fail(EINVAL);
}
