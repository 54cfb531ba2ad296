/* Directory streams. The kernel's records have the layout of struct dirent, and are handed out in place. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/unix/kernel.h"

enum { BUFFER_SIZE = 16384 };

struct __directory {
    int fd;
    long position; /* the kernel's name for the next record */
    size_t next, end;
    /* The slack lets a program copy a whole struct dirent from the last, shorter record. */
    char records[BUFFER_SIZE + sizeof(struct dirent)];
};

static DIR *new_stream(int fd, long position) {
    DIR *stream = malloc(sizeof *stream);
    if (stream) {
        stream->fd = fd;
        stream->position = position;
        stream->next = stream->end = 0;
    }
    return stream;
}

DIR *fdopendir(int fd) {
    struct stat status;
    if (fstat(fd, &status) < 0)
        return NULL;
    if (!S_ISDIR(status.st_mode)) {
        errno = ENOTDIR;
        return NULL;
    }
    long position = lseek(fd, 0, SEEK_CUR);
    if (position < 0)
        return NULL;
    KERNEL(fcntl, fd, F_SETFD, FD_CLOEXEC);
    return new_stream(fd, position);
}

DIR *opendir(const char *path) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    DIR *stream = new_stream(fd, 0);
    if (!stream)
        close(fd);
    return stream;
}

int closedir(DIR *stream) {
    int fd = stream->fd;
    free(stream);
    return close(fd);
}

struct dirent *readdir(DIR *stream) {
    if (stream->next == stream->end) {
        long size = KERNEL(getdents64, stream->fd, stream->records, BUFFER_SIZE);
        if (size < 0 && size != -ENOENT) /* a directory that was removed has merely ended */
            errno = -size;
        if (size <= 0)
            return NULL;
        stream->next = 0;
        stream->end = size;
    }
    struct dirent *entry = (struct dirent *)(stream->records + stream->next);
    stream->next += entry->d_reclen;
    stream->position = entry->d_off;
    return entry;
}

long telldir(DIR *stream) {
    return stream->position;
}

void seekdir(DIR *stream, long position) {
    KERNEL(lseek, stream->fd, position, SEEK_SET);
    stream->position = position;
    stream->next = stream->end = 0;
}

void rewinddir(DIR *stream) {
    seekdir(stream, 0);
}

int dirfd(DIR *stream) {
    return stream->fd;
}
