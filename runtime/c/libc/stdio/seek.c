/* The position of a stream: that of its file, corrected for what lies in the buffer. */
#include <errno.h>
#include <limits.h>

#include "libc/stdio/stream.h"

static int seek(FILE *stream, off_t offset, int origin) {
    if (origin != SEEK_SET && origin != SEEK_CUR && origin != SEEK_END) {
        errno = EINVAL;
        return -1;
    }
    if (stream->write_at && __stream_flush(stream) == EOF)
        return -1;
    if (origin == SEEK_CUR)
        offset -= stream->read_end - stream->read_at;
    if (__stream_seek_device(stream, offset, origin) < 0)
        return -1;
    stream->read_at = stream->read_end = NULL;
    stream->flags &= ~STREAM_AT_END;
    return 0;
}

static off_t tell(FILE *stream) {
    off_t pending = stream->write_at ? stream->write_at - stream->buffer : 0;
    bool lands_at_end = pending > 0 && (stream->flags & STREAM_APPENDS);
    off_t position = __stream_seek_device(stream, 0, lands_at_end ? SEEK_END : SEEK_CUR);
    return position < 0 ? -1 : position + pending - (stream->read_end - stream->read_at);
}

int fseeko(FILE *stream, off_t offset, int origin) {
    lock_stream(stream);
    int result = seek(stream, offset, origin);
    unlock_stream(stream);
    return result;
}

off_t ftello(FILE *stream) {
    lock_stream(stream);
    off_t position = tell(stream);
    unlock_stream(stream);
    return position;
}

int fseek(FILE *stream, long offset, int origin) {
    return fseeko(stream, offset, origin);
}

long ftell(FILE *stream) {
    off_t position = ftello(stream);
    if (position > LONG_MAX) {
        errno = EOVERFLOW;
        return -1;
    }
    return position;
}

int fgetpos(FILE *stream, fpos_t *position) {
    position->__offset = ftello(stream);
    return position->__offset < 0 ? -1 : 0;
}

int fsetpos(FILE *stream, const fpos_t *position) {
    return fseeko(stream, position->__offset, SEEK_SET);
}

void rewind(FILE *stream) {
    fseeko(stream, 0, SEEK_SET);
    clearerr(stream);
}
