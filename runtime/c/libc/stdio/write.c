/* Writing bytes to streams, and flushing. A hello world reaches most of this, so it is kept small. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "libc/stdio/stream.h"
#include "system/system.h"

enum { LONGEST_REASON = 80 };

static size_t write_device(FILE *stream, const unsigned char *data, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t count = stream->device ? stream->device->write(stream->device, data + done, size - done)
                                       : write(stream->descriptor, data + done, size - done);
        if (count <= 0) {
            stream->flags |= STREAM_FAILED;
            break;
        }
        done += count;
    }
    return done;
}

/* Empties the buffer of a stream that is writing. What cannot be written is dropped. */
static int drain(FILE *stream) {
    size_t pending = stream->write_at - stream->buffer;
    stream->write_at = stream->buffer;
    return write_device(stream, stream->buffer, pending) == pending ? 0 : EOF;
}

off_t __stream_seek_device(FILE *stream, off_t offset, int origin) {
    return stream->device ? stream->device->seek(stream->device, offset, origin)
                          : lseek(stream->descriptor, offset, origin);
}

/* False if the file cannot seek, and so cannot take its unread input back. That is no error. */
static __attribute__((noinline)) bool return_input(FILE *stream) {
    if (stream->read_at == stream->read_end)
        return true;
    int saved_errno = errno;
    bool returned = __stream_seek_device(stream, stream->read_at - stream->read_end, SEEK_CUR) >= 0;
    errno = saved_errno;
    return returned;
}

/* Inherited input stays, or each child that exits would make its parent read the same lines again. A thread
   may wait for input for ever with the lock, so a busy stream that is not writing is left alone. */
static int flush_unless_busy(FILE *stream) {
    if (__atomic_load_n(&stream->write_at, __ATOMIC_RELAXED))
        lock_stream(stream);
    else if (!try_lock_stream(stream))
        return 0;
    int result = 0;
    if (stream->write_at)
        result = drain(stream);
    else if (!(stream->flags & STREAM_INHERITED) && return_input(stream))
        stream->read_at = stream->read_end;
    unlock_stream(stream);
    return result;
}

static int flush_all(void) {
    int result = 0;
    for (FILE *stream = first_stream(); stream; stream = stream->next_known)
        result |= flush_unless_busy(stream);
    return result;
}

static void flush_files(void) {
    for (FILE *stream = first_stream(); stream; stream = stream->next_known)
        if (!stream->device || !stream->device->is_memory)
            flush_unless_busy(stream);
}

void __stream_flush_at_exit(FILE *stream) {
    __stream_remember(stream);
    __flush_at_exit = flush_files;
}

static bool begin_writing(FILE *stream) {
    if (!(stream->flags & STREAM_WRITABLE)) {
        stream->flags |= STREAM_FAILED;
        errno = EBADF;
        return false;
    }
    return_input(stream);
    int saved_errno = errno;
    if (stream->buffering == BUFFER_UNDECIDED)
        stream->buffering = isatty(stream->descriptor) ? BUFFER_LINES : BUFFER_FULLY;
    errno = saved_errno;
    orient(stream, STREAM_NARROW);
    __stream_flush_at_exit(stream);
    stream->read_at = stream->read_end = NULL;
    stream->write_at = stream->buffer;
    stream->write_end = stream->buffer + (stream->buffering == BUFFER_FULLY ? BUFSIZ : 0);
    return true;
}

static bool must_drain(const FILE *stream, const unsigned char *data, size_t size) {
    if (stream->buffering != BUFFER_LINES)
        return stream->buffering == BUFFER_NOTHING;
    while (size > 0 && data[size - 1] != '\n')
        size--;
    return size > 0;
}

size_t __stream_write(FILE *stream, const void *data, size_t size) {
    if (!stream->write_at && !begin_writing(stream))
        return 0;
    if (size > (size_t)(stream->buffer + BUFSIZ - stream->write_at)) {
        if (drain(stream) == EOF)
            return 0;
        if (size >= BUFSIZ)
            return write_device(stream, data, size);
    }
    memcpy(stream->write_at, data, size);
    stream->write_at += size;
    return must_drain(stream, data, size) && drain(stream) == EOF ? 0 : size;
}

int __stream_flush(FILE *stream) {
    int result = stream->write_at ? drain(stream) : 0;
    stream->write_at = stream->write_end = NULL;
    if (return_input(stream))
        stream->read_at = stream->read_end = NULL;
    return result;
}

int fflush(FILE *stream) {
    if (!stream)
        return flush_all();
    lock_stream(stream);
    int result = __stream_flush(stream);
    unlock_stream(stream);
    return result;
}

static int put_byte_slowly(unsigned char byte, FILE *stream) {
    return __stream_write(stream, &byte, 1) ? byte : EOF;
}

static inline int put_byte(unsigned char byte, FILE *stream) {
    if (stream->write_at < stream->write_end)
        return *stream->write_at++ = byte;
    return put_byte_slowly(byte, stream);
}

static int put_byte_locked(unsigned char byte, FILE *stream) {
    flockfile(stream);
    int result = put_byte(byte, stream);
    funlockfile(stream);
    return result;
}

int fputc(int c, FILE *stream) {
    return __threads_started ? put_byte_locked(c, stream) : put_byte(c, stream);
}

int putc(int c, FILE *stream) {
    return fputc(c, stream);
}

int putchar(int c) {
    return fputc(c, stdout);
}

int fputc_unlocked(int c, FILE *stream) {
    return put_byte(c, stream);
}

int putc_unlocked(int c, FILE *stream) {
    return put_byte(c, stream);
}

int putchar_unlocked(int c) {
    return put_byte(c, stdout);
}

size_t fwrite_unlocked(const void *data, size_t size, size_t count, FILE *stream) {
    size_t total = size * count;
    if (total == 0)
        return 0;
    size_t done = __stream_write(stream, data, total);
    return done == total ? count : done / size;
}

size_t fwrite(const void *data, size_t size, size_t count, FILE *stream) {
    lock_stream(stream);
    size_t done = fwrite_unlocked(data, size, count, stream);
    unlock_stream(stream);
    return done;
}

int fputs_unlocked(const char *text, FILE *stream) {
    size_t length = strlen(text);
    return __stream_write(stream, text, length) == length ? 1 : EOF;
}

int fputs(const char *text, FILE *stream) {
    lock_stream(stream);
    int result = fputs_unlocked(text, stream);
    unlock_stream(stream);
    return result;
}

int putw(int word, FILE *stream) {
    return fwrite(&word, sizeof word, 1, stream) ? 0 : EOF;
}

int puts(const char *text) {
    FILE *stream = stdout;
    size_t length = strlen(text);
    lock_stream(stream);
    bool written = __stream_write(stream, text, length) == length && __stream_write(stream, "\n", 1);
    unlock_stream(stream);
    return written ? (int)((length + 1) & __INT_MAX__) : EOF;
}

void perror(const char *prefix) {
    char reason[LONGEST_REASON]; /* the text that strerror last gave must stay as it is */
    strerror_r(errno, reason, sizeof reason);
    lock_stream(stderr);
    if (prefix && *prefix) {
        fputs_unlocked(prefix, stderr);
        fputs_unlocked(": ", stderr);
    }
    fputs_unlocked(reason, stderr);
    fputs_unlocked("\n", stderr);
    unlock_stream(stderr);
}
