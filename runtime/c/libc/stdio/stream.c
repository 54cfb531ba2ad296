/* The standard streams, the list of all streams, and their locks, state and buffering. */
#include <errno.h>

#include "libc/stdio/stream.h"
#include "system/system.h"

static unsigned char input_buffer[PUSHBACK_SIZE + BUFSIZ];
static unsigned char output_buffer[PUSHBACK_SIZE + BUFSIZ];
static unsigned char error_buffer[PUSHBACK_SIZE + BUFSIZ];

static FILE standard_input = {
    .buffer = input_buffer + PUSHBACK_SIZE,
    .descriptor = 0,
    .flags = STREAM_READABLE,
};
static FILE standard_output = {
    .buffer = output_buffer + PUSHBACK_SIZE,
    .descriptor = 1,
    .flags = STREAM_WRITABLE,
};
static FILE standard_error = {
    .buffer = error_buffer + PUSHBACK_SIZE,
    .descriptor = 2,
    .flags = STREAM_WRITABLE,
    .buffering = BUFFER_NOTHING,
};

FILE *stdin = &standard_input;
FILE *stdout = &standard_output;
FILE *stderr = &standard_error;

FILE *__known_streams;

void __stream_remember(FILE *stream) {
    if (stream->known)
        return;
    stream->known = true;
    stream->next_known = __atomic_load_n(&__known_streams, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&__known_streams, &stream->next_known, stream, false,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
}

static bool owned_by(FILE *stream, void *thread) {
    return __atomic_load_n(&stream->owner, __ATOMIC_RELAXED) == thread;
}

void flockfile(FILE *stream) {
    void *self = __thread_identity();
    if (!owned_by(stream, self)) {
        __lock_acquire(&stream->lock);
        __atomic_store_n(&stream->owner, self, __ATOMIC_RELAXED);
    }
    stream->lock_depth++;
}

int ftrylockfile(FILE *stream) {
    void *self = __thread_identity();
    if (!owned_by(stream, self)) {
        if (!__lock_try(&stream->lock))
            return EBUSY;
        __atomic_store_n(&stream->owner, self, __ATOMIC_RELAXED);
    }
    stream->lock_depth++;
    return 0;
}

void funlockfile(FILE *stream) {
    if (--stream->lock_depth == 0) {
        __atomic_store_n(&stream->owner, NULL, __ATOMIC_RELAXED);
        __lock_release(&stream->lock);
    }
}

/* A stream that another thread had locked may be half changed. What it had buffered is left to the parent. */
static void inherit(FILE *stream) {
    if (stream->lock.state && !owned_by(stream, __thread_identity())) {
        stream->lock = (struct __lock){0};
        stream->owner = NULL;
        stream->lock_depth = 0;
        stream->read_at = stream->read_end = stream->write_at = stream->write_end = NULL;
    }
    if (stream->read_at != stream->read_end)
        stream->flags |= STREAM_INHERITED;
}

void __inherit_streams(void) {
    inherit(&standard_input);
    inherit(&standard_output);
    inherit(&standard_error);
    for (FILE *stream = __known_streams; stream; stream = stream->next_known)
        inherit(stream);
}

static bool has_flag(FILE *stream, int flag) {
    lock_stream(stream);
    bool set = stream->flags & flag;
    unlock_stream(stream);
    return set;
}

int feof(FILE *stream) {
    return has_flag(stream, STREAM_AT_END);
}

int ferror(FILE *stream) {
    return has_flag(stream, STREAM_FAILED);
}

void clearerr_unlocked(FILE *stream) {
    stream->flags &= ~(STREAM_AT_END | STREAM_FAILED);
}

void clearerr(FILE *stream) {
    lock_stream(stream);
    clearerr_unlocked(stream);
    unlock_stream(stream);
}

int feof_unlocked(FILE *stream) {
    return (stream->flags & STREAM_AT_END) != 0;
}

int ferror_unlocked(FILE *stream) {
    return (stream->flags & STREAM_FAILED) != 0;
}

int fileno(FILE *stream) {
    if (stream->descriptor < 0)
        errno = EBADF;
    return stream->descriptor;
}

/* A stream keeps its own buffer, as the standard allows: the caller's could die before the stream does. */
int setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
    (void)buffer, (void)size;
    if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF) {
        errno = EINVAL;
        return -1;
    }
    lock_stream(stream);
    int result = __stream_flush(stream);
    stream->buffering = mode == _IOFBF ? BUFFER_FULLY : mode == _IOLBF ? BUFFER_LINES : BUFFER_NOTHING;
    unlock_stream(stream);
    return result;
}

void setbuffer(FILE *stream, char *buffer, size_t size) {
    setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, size);
}

void setbuf(FILE *stream, char *buffer) {
    setbuffer(stream, buffer, BUFSIZ);
}

void setlinebuf(FILE *stream) {
    setvbuf(stream, NULL, _IOLBF, 0);
}
