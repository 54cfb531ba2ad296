/* Opening, reopening and closing streams on files. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "libc/number/text.h"
#include "libc/stdio/stream.h"

enum { NEW_FILE_PERMISSIONS = 0666 };

static FILE *closed_streams;

/* glibc converts to and from the encoding that ",ccs=" names. */
static bool names_other_encoding(const char *options) {
    struct text text = {options, false};
    return text_accept_word(&text, ",ccs=") && !text_accept_word(&text, "utf-8") &&
           !text_accept_word(&text, "utf8");
}

int __stream_open_flags(const char *mode) {
    if (*mode != 'r' && *mode != 'w' && *mode != 'a') {
        errno = EINVAL;
        return -1;
    }
    int flags = *mode == 'r' ? O_RDONLY : O_WRONLY | O_CREAT | (*mode == 'w' ? O_TRUNC : O_APPEND);
    for (mode++; *mode && *mode != ','; mode++) {
        if (*mode == '+')
            flags = (flags & ~O_ACCMODE) | O_RDWR;
        else if (*mode == 'x')
            flags |= O_EXCL;
        else if (*mode == 'e')
            flags |= O_CLOEXEC;
    }
    if (names_other_encoding(mode)) {
        errno = EINVAL;
        return -1;
    }
    return flags;
}

static void reset(FILE *stream, int open_flags) {
    int access = open_flags & O_ACCMODE;
    stream->flags = (access != O_WRONLY ? STREAM_READABLE : 0) | (access != O_RDONLY ? STREAM_WRITABLE : 0) |
                    (open_flags & O_APPEND ? STREAM_APPENDS : 0);
    stream->buffering = BUFFER_UNDECIDED;
    stream->read_at = stream->read_end = NULL;
}

FILE *__stream_create(int open_flags) {
    __lock(CLOSED_STREAMS_LOCK);
    FILE *stream = closed_streams;
    if (stream)
        closed_streams = stream->next_closed;
    __unlock(CLOSED_STREAMS_LOCK);
    if (!stream) {
        stream = malloc(sizeof *stream + PUSHBACK_SIZE + BUFSIZ);
        if (!stream)
            return NULL;
        unsigned char *buffer = (unsigned char *)(stream + 1) + PUSHBACK_SIZE;
        *stream = (FILE){.buffer = buffer, .descriptor = -1, .allocated = true};
        __stream_remember(stream);
    }
    reset(stream, open_flags);
    return stream;
}

FILE *__stream_on_device(struct device *device, int open_flags) {
    FILE *stream = __stream_create(open_flags);
    if (!stream) {
        free(device);
        return NULL;
    }
    stream->device = device;
    stream->buffering = BUFFER_FULLY;
    return stream;
}

/* A stream that only appends reports the end of its file as its position from the start. */
static void attach(FILE *stream, int descriptor) {
    stream->descriptor = descriptor;
    if (stream->flags == (STREAM_WRITABLE | STREAM_APPENDS)) {
        int saved_errno = errno;
        lseek(descriptor, 0, SEEK_END);
        errno = saved_errno;
    }
}

static int detach(FILE *stream) {
    int result = __stream_flush(stream);
    if (stream->device ? stream->device->close(stream->device) != 0
                       : stream->descriptor >= 0 && close(stream->descriptor) < 0)
        result = EOF;
    stream->device = NULL;
    stream->descriptor = -1;
    stream->child = 0;
    stream->flags = 0;
    stream->read_at = stream->read_end = NULL;
    return result;
}

int fclose(FILE *stream) {
    lock_stream(stream);
    int result = detach(stream);
    /* The caller may have locked it too, and cannot unlock a stream that it has closed. */
    while (stream->lock_depth > 0)
        funlockfile(stream);
    /* A standard stream is not recycled: output to a closed stdout must reach no other file. */
    if (stream->allocated) {
        __lock(CLOSED_STREAMS_LOCK);
        stream->next_closed = closed_streams;
        closed_streams = stream;
        __unlock(CLOSED_STREAMS_LOCK);
    }
    return result;
}

FILE *fopen(const char *path, const char *mode) {
    int flags = __stream_open_flags(mode);
    FILE *stream = flags < 0 ? NULL : __stream_create(flags);
    if (!stream)
        return NULL;
    int descriptor = open(path, flags, NEW_FILE_PERMISSIONS);
    if (descriptor < 0) {
        fclose(stream);
        return NULL;
    }
    attach(stream, descriptor);
    return stream;
}

/* Checks that an open descriptor allows what `flags` asks for, and turns on what can be turned on. */
static bool adapt(int descriptor, int flags) {
    int present = fcntl(descriptor, F_GETFL);
    if (present < 0)
        return false;
    if ((present & O_ACCMODE) != O_RDWR && (present & O_ACCMODE) != (flags & O_ACCMODE)) {
        errno = EINVAL;
        return false;
    }
    if ((flags & O_APPEND) && fcntl(descriptor, F_SETFL, present | O_APPEND) < 0)
        return false;
    return !(flags & O_CLOEXEC) || fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0;
}

FILE *fdopen(int descriptor, const char *mode) {
    int flags = __stream_open_flags(mode);
    FILE *stream = flags >= 0 && adapt(descriptor, flags) ? __stream_create(flags) : NULL;
    if (stream)
        attach(stream, descriptor);
    return stream;
}

/* Opens `path` under the number `descriptor`, so that children inherit a redirected standard stream. */
static int open_over(const char *path, int flags, int descriptor) {
    int opened = open(path, flags, NEW_FILE_PERMISSIONS);
    if (opened < 0 || descriptor < 0 || opened == descriptor)
        return opened;
    descriptor = dup2(opened, descriptor);
    close(opened);
    if (descriptor >= 0 && (flags & O_CLOEXEC))
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return descriptor;
}

static FILE *reopen(const char *path, const char *mode, FILE *stream) {
    __stream_flush(stream);
    if (stream->device)
        detach(stream);
    int flags = __stream_open_flags(mode), descriptor = -1;
    if (flags >= 0 && path)
        descriptor = open_over(path, flags, stream->descriptor);
    else if (flags >= 0 && adapt(stream->descriptor, flags))
        descriptor = stream->descriptor;
    if (descriptor < 0) {
        detach(stream);
        return NULL;
    }
    reset(stream, flags);
    attach(stream, descriptor);
    return stream;
}

FILE *freopen(const char *path, const char *mode, FILE *stream) {
    lock_stream(stream);
    FILE *result = reopen(path, mode, stream);
    unlock_stream(stream);
    return result;
}

int remove(const char *path) {
    if (unlink(path) == 0)
        return 0;
    /* Linux answers EISDIR for a folder, and POSIX says EPERM. */
    int reason = errno;
    if (reason != EISDIR && reason != EPERM)
        return -1;
    if (rmdir(path) == 0)
        return 0;
    if (errno == ENOTDIR)
        errno = reason;
    return -1;
}
