/* Directory streams. Engines count positions in a listing that they make anew for each call, so a program
   that removes files as it reads would miss some. A stream therefore reads its whole directory at once. */
#define _GNU_SOURCE
#include <dirent.h>
#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

#include "system/wasip1/files.h"

enum { FIRST_CAPACITY = 16384, KIND_TO_TYPE_SHIFT = 12 };

struct __directory {
    int fd;
    char *records; /* or null before they are read */
    size_t next, end;
    struct dirent entry;
};

DIR *fdopendir(int fd) {
    struct stat status;
    if (fstat(fd, &status) < 0)
        return NULL;
    if (!S_ISDIR(status.st_mode)) {
        errno = ENOTDIR;
        return NULL;
    }
    DIR *stream = calloc(1, sizeof *stream);
    if (stream)
        stream->fd = fd;
    return stream;
}

DIR *opendir(const char *path) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = fd < 0 ? NULL : fdopendir(fd);
    if (fd >= 0 && !stream)
        __wasi_close(fd);
    return stream;
}

int closedir(DIR *stream) {
    int fd = stream->fd;
    free(stream->records);
    free(stream);
    return close(fd);
}

/* A buffer that comes back full may not hold all. */
static int read_records(DIR *stream) {
    for (size_t capacity = FIRST_CAPACITY;; capacity *= 2) {
        char *records = malloc(capacity);
        if (!records)
            return -ENOMEM;
        int answer = WASI(fd_readdir, __engine_descriptor(stream->fd), records, capacity, 0, &stream->end);
        if (!answer && stream->end < capacity) {
            stream->records = records;
            return 0;
        }
        free(records);
        if (answer)
            return answer;
    }
}

struct dirent *readdir(DIR *stream) {
    struct wasi_dirent header;
    struct dirent *entry = &stream->entry;
    if ((!stream->records && POSIX_RESULT(read_records(stream)) < 0) || stream->next >= stream->end)
        return NULL;
    memcpy(&header, stream->records + stream->next, sizeof header);
    const char *name = stream->records + stream->next + sizeof header;
    stream->next += sizeof header + header.name_length;
    if (header.name_length >= sizeof entry->d_name) {
        errno = EOVERFLOW;
        return NULL;
    }
    *(char *)mempcpy(entry->d_name, name, header.name_length) = '\0';
    entry->d_ino = header.inode;
    entry->d_off = stream->next;
    entry->d_reclen = offsetof(struct dirent, d_name) + header.name_length + 1;
    entry->d_type = __file_kind(header.type) >> KIND_TO_TYPE_SHIFT;
    return entry;
}

long telldir(DIR *stream) {
    return stream->next;
}

void seekdir(DIR *stream, long position) {
    stream->next = position;
}

void rewinddir(DIR *stream) {
    free(stream->records);
    stream->records = NULL;
    stream->next = 0;
}

int dirfd(DIR *stream) {
    return stream->fd;
}
