/* The printf family: each member is the formatter with a sink. */
#include <stdlib.h>
#include <string.h>

#include "libc/format/forward.h"
#include "libc/format/print.h"
#include "libc/stdio/stream.h"

/* Output is gathered first, so that a message to an unbuffered stream is one write. */
enum { GATHER_SIZE = 1024 };

struct stream_sink {
    struct sink sink;
    FILE *stream;
    char buffer[GATHER_SIZE];
};

static void write_out(struct stream_sink *out, const char *data, size_t size) {
    if (size > 0 && __stream_write(out->stream, data, size) < size)
        out->sink.failed = true;
}

static void write_gathered(struct stream_sink *out) {
    write_out(out, out->buffer, out->sink.at - out->buffer);
    out->sink.at = out->buffer;
}

static void overflow_to_stream(struct sink *sink, const char *data, size_t size) {
    write_gathered((struct stream_sink *)sink);
    write_out((struct stream_sink *)sink, data, size);
}

int vfprintf(FILE *stream, const char *format, va_list arguments) {
    struct stream_sink out;
    out.sink = (struct sink){out.buffer, out.buffer + GATHER_SIZE, .overflow = overflow_to_stream};
    out.stream = stream;
    lock_stream(stream);
    int count = __print(&out.sink, format, arguments);
    write_gathered(&out);
    unlock_stream(stream);
    return out.sink.failed ? -1 : count;
}

static void keep_what_fits(struct sink *sink, const char *data, size_t size) {
    (void)size;
    memcpy(sink->at, data, sink->end - sink->at);
    sink->at = sink->end;
}

int vsnprintf(char *buffer, size_t size, const char *format, va_list arguments) {
    char nowhere;
    if (size == 0)
        buffer = &nowhere, size = 1;
    /* sprintf and its like pass a size that reaches past the end of the address space. */
    size_t room = size - 1 < __INT_MAX__ ? size - 1 : __INT_MAX__;
    if (room > UINTPTR_MAX - (uintptr_t)buffer)
        room = UINTPTR_MAX - (uintptr_t)buffer;
    struct sink sink = {.at = buffer, .end = buffer + room, .overflow = keep_what_fits};
    int count = __print(&sink, format, arguments);
    *sink.at = '\0';
    return count;
}

int vsprintf(char *buffer, const char *format, va_list arguments) {
    return vsnprintf(buffer, SIZE_MAX, format, arguments);
}

int vprintf(const char *format, va_list arguments) {
    return vfprintf(stdout, format, arguments);
}

int vdprintf(int descriptor, const char *format, va_list arguments) {
    unsigned char buffer[BUFSIZ];
    /* Called known, it stays out of the list of streams, which would outlive it. */
    FILE stream = {.buffer = buffer, .descriptor = descriptor, .flags = STREAM_WRITABLE, .known = true};
    stream.buffering = BUFFER_NOTHING;
    return vfprintf(&stream, format, arguments);
}

int vasprintf(char **result, const char *format, va_list arguments) {
    char attempt[GATHER_SIZE];
    va_list again;
    va_copy(again, arguments);
    int count = vsnprintf(attempt, sizeof attempt, format, arguments);
    size_t size = (size_t)count + 1;
    *result = count < 0 ? NULL : malloc(size);
    if (*result && size <= sizeof attempt)
        memcpy(*result, attempt, size);
    else if (*result)
        vsnprintf(*result, size, format, again);
    va_end(again);
    return *result ? count : -1;
}

int printf(const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vfprintf(stdout, format, arguments));
}

int fprintf(FILE *stream, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vfprintf(stream, format, arguments));
}

int sprintf(char *buffer, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vsprintf(buffer, format, arguments));
}

int snprintf(char *buffer, size_t size, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vsnprintf(buffer, size, format, arguments));
}

int dprintf(int descriptor, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vdprintf(descriptor, format, arguments));
}

int asprintf(char **text, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vasprintf(text, format, arguments));
}
