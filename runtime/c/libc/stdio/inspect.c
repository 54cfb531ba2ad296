/* The functions of <stdio_ext.h>. */
#include <stdio_ext.h>

#include "libc/stdio/stream.h"

int __freadable(FILE *stream) {
    return (stream->flags & STREAM_READABLE) != 0;
}

int __fwritable(FILE *stream) {
    return (stream->flags & STREAM_WRITABLE) != 0;
}

int __freading(FILE *stream) {
    return stream->read_end || !__fwritable(stream);
}

int __fwriting(FILE *stream) {
    return stream->write_at || !__freadable(stream);
}

int __flbf(FILE *stream) {
    return stream->buffering == BUFFER_LINES;
}

size_t __fbufsize(FILE *stream) {
    return stream->buffering == BUFFER_NOTHING ? 1 : BUFSIZ;
}

size_t __fpending(FILE *stream) {
    return stream->write_at ? stream->write_at - stream->buffer : 0;
}

void __fpurge(FILE *stream) {
    stream->read_at = stream->read_end;
    if (stream->write_at)
        stream->write_at = stream->buffer;
}

void _flushlbf(void) {
    for (FILE *stream = first_stream(); stream; stream = stream->next_known)
        if (__flbf(stream) && stream->write_at)
            fflush(stream);
}

/* A stream always locks itself. That does no harm to a caller who holds the lock too. */
int __fsetlocking(FILE *stream, int wanted) {
    return FSETLOCKING_INTERNAL;
}

size_t __freadahead(FILE *stream) {
    return stream->read_end - stream->read_at;
}

const char *__freadptr(FILE *stream, size_t *size) {
    if (__freadahead(stream) == 0)
        return NULL;
    *size = __freadahead(stream);
    return (const char *)stream->read_at;
}

void __freadptrinc(FILE *stream, size_t count) {
    stream->read_at += count;
}

void __fseterr(FILE *stream) {
    stream->flags |= STREAM_FAILED;
}
