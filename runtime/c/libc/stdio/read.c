/* Reading bytes and lines from streams. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libc/stdio/stream.h"

enum { FIRST_LINE_CAPACITY = 128 };

static bool begin_reading(FILE *stream) {
    if (stream->read_end)
        return true;
    if (!(stream->flags & STREAM_READABLE)) {
        stream->flags |= STREAM_FAILED;
        errno = EBADF;
        return false;
    }
    if (__stream_flush(stream) == EOF)
        return false;
    orient(stream, STREAM_NARROW);
    __stream_flush_at_exit(stream);
    stream->read_at = stream->read_end = stream->buffer;
    return true;
}

/* A prompt without a newline must appear before the program waits for its answer. Waiting for stdout's
   lock while holding another could deadlock, so a busy stdout is left to its holder. */
static void show_prompt(void) {
    if (ftrylockfile(stdout) != 0)
        return;
    if (stdout->buffering == BUFFER_LINES && stdout->write_at)
        __stream_flush(stdout);
    funlockfile(stdout);
}

static size_t read_device(FILE *stream, void *data, size_t size) {
    if (!begin_reading(stream) || (stream->flags & STREAM_AT_END))
        return 0;
    stream->flags &= ~STREAM_INHERITED;
    if (!stream->device)
        show_prompt();
    ssize_t count = stream->device ? stream->device->read(stream->device, data, size)
                                   : read(stream->descriptor, data, size);
    if (count > 0)
        return count;
    stream->flags |= count == 0 ? STREAM_AT_END : STREAM_FAILED;
    return 0;
}

bool __stream_fill(FILE *stream) {
    size_t count = read_device(stream, stream->buffer, stream->buffering == BUFFER_NOTHING ? 1 : BUFSIZ);
    if (count == 0)
        return false;
    stream->read_at = stream->buffer;
    stream->read_end = stream->buffer + count;
    return true;
}

int __stream_unget(FILE *stream, unsigned char byte) {
    if (!begin_reading(stream) || stream->read_at == stream->buffer - PUSHBACK_SIZE)
        return EOF;
    stream->flags &= ~STREAM_AT_END;
    return *--stream->read_at = byte;
}

int ungetc(int c, FILE *stream) {
    if (c == EOF)
        return EOF;
    lock_stream(stream);
    int result = __stream_unget(stream, c);
    unlock_stream(stream);
    return result;
}

static int get_byte_locked(FILE *stream) {
    flockfile(stream);
    int c = get_byte(stream);
    funlockfile(stream);
    return c;
}

int fgetc(FILE *stream) {
    return __threads_started ? get_byte_locked(stream) : get_byte(stream);
}

int getc(FILE *stream) {
    return fgetc(stream);
}

int getchar(void) {
    return fgetc(stdin);
}

int fgetc_unlocked(FILE *stream) {
    return get_byte(stream);
}

int getc_unlocked(FILE *stream) {
    return get_byte(stream);
}

int getchar_unlocked(void) {
    return get_byte(stdin);
}

static size_t buffered(const FILE *stream, size_t limit) {
    size_t count = stream->read_end - stream->read_at;
    return count < limit ? count : limit;
}

static void take(FILE *stream, char *data, size_t count) {
    memcpy(data, stream->read_at, count);
    stream->read_at += count;
}

size_t fread_unlocked(void *data, size_t size, size_t count, FILE *stream) {
    size_t total = size * count, done = 0;
    while (done < total) {
        size_t step = buffered(stream, total - done);
        if (step > 0) {
            take(stream, (char *)data + done, step);
        } else if (total - done >= BUFSIZ || stream->buffering == BUFFER_NOTHING) {
            step = read_device(stream, (char *)data + done, total - done);
            if (step == 0)
                return done / size;
        } else if (!__stream_fill(stream)) {
            return done / size;
        }
        done += step;
    }
    return total ? count : 0;
}

size_t fread(void *data, size_t size, size_t count, FILE *stream) {
    lock_stream(stream);
    size_t done = fread_unlocked(data, size, count, stream);
    unlock_stream(stream);
    return done;
}

int getw(FILE *stream) {
    int word;
    return fread(&word, sizeof word, 1, stream) ? word : EOF;
}

/* Reads at most `limit` bytes, stopping after the delimiter. Returns how many, or -1 on an error. */
static ssize_t read_through(FILE *stream, char *data, size_t limit, int delimiter) {
    size_t done = 0;
    while (done < limit) {
        if (stream->read_at == stream->read_end && !__stream_fill(stream))
            return (stream->flags & STREAM_AT_END) || (done > 0 && errno == EAGAIN) ? (ssize_t)done : -1;
        size_t step = buffered(stream, limit - done);
        const unsigned char *found = memchr(stream->read_at, delimiter, step);
        if (found)
            step = found + 1 - stream->read_at;
        take(stream, data + done, step);
        done += step;
        if (found)
            break;
    }
    return done;
}

char *fgets(char *line, int size, FILE *stream) {
    if (size <= 0)
        return NULL;
    lock_stream(stream);
    ssize_t length = read_through(stream, line, size - 1, '\n');
    unlock_stream(stream);
    if (length < 0 || (length == 0 && size > 1))
        return NULL;
    line[length] = '\0';
    return line;
}

static ssize_t read_growing(FILE *stream, char **line, size_t *capacity, int delimiter) {
    size_t length = 0;
    if (!*line)
        *capacity = 0;
    for (;;) {
        if (length + 1 >= *capacity) {
            size_t larger = *capacity < FIRST_LINE_CAPACITY ? FIRST_LINE_CAPACITY : *capacity * 2;
            char *moved = realloc(*line, larger);
            if (!moved) {
                stream->flags |= STREAM_FAILED;
                return -1;
            }
            *line = moved;
            *capacity = larger;
        }
        ssize_t step = read_through(stream, *line + length, *capacity - length - 1, delimiter);
        if (step < 0)
            return -1;
        length += step;
        (*line)[length] = '\0';
        if (length + 1 < *capacity || (*line)[length - 1] == (char)delimiter)
            return length > 0 ? (ssize_t)length : -1;
    }
}

ssize_t getdelim(char **line, size_t *capacity, int delimiter, FILE *stream) {
    if (!line || !capacity) {
        errno = EINVAL;
        return -1;
    }
    lock_stream(stream);
    ssize_t length = read_growing(stream, line, capacity, delimiter);
    unlock_stream(stream);
    return length;
}

ssize_t getline(char **line, size_t *capacity, FILE *stream) {
    return getdelim(line, capacity, '\n', stream);
}
