/* What a FILE is, and the buffer operations that all of stdio is built on.

   A stream is idle, reading or writing. The pointers of a direction that is not in use are null, so that
   one comparison both checks the direction and finds room in the buffer. Unless it says otherwise, a
   function here expects its caller to hold the stream's lock. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

#include "system/lock.h"

/* The bytes before each buffer that ungetc may fill: two characters of UTF-8. */
enum { PUSHBACK_SIZE = 8 };

enum {
    STREAM_READABLE = 1,
    STREAM_WRITABLE = 2,
    STREAM_APPENDS = 4,
    STREAM_AT_END = 8,
    STREAM_FAILED = 16,
    STREAM_WIDE = 32,
    STREAM_NARROW = 64,
    STREAM_INHERITED = 128, /* the unread input is a copy of the parent process's */
};

enum buffering { BUFFER_UNDECIDED, BUFFER_FULLY, BUFFER_LINES, BUFFER_NOTHING };

/* The source or destination of a stream that has no file descriptor. The calls behave as POSIX's do. */
struct device {
    ssize_t (*read)(struct device *, void *, size_t);
    ssize_t (*write)(struct device *, const void *, size_t);
    off_t (*seek)(struct device *, off_t, int);
    int (*close)(struct device *);
    bool is_memory; /* nothing will see it after exit, and it may have been in a frame that has ended */
};

struct __file {
    unsigned char *read_at, *read_end;
    unsigned char *write_at, *write_end; /* write_end leaves no room unless the stream is fully buffered */
    unsigned char *buffer;               /* BUFSIZ bytes */
    struct device *device;               /* null for a file descriptor */
    FILE *next_known, *next_closed;
    void *owner;
    struct __lock lock;
    unsigned lock_depth;
    int descriptor;
    pid_t child; /* the command that popen started */
    unsigned char flags, buffering;
    bool known, allocated;
};

/* Every stream that has been opened or used. Closed streams are recycled, never freed, so the list
   only grows at its head and can be walked without a lock. */
extern FILE *__known_streams;
void __stream_remember(FILE *stream);
/* Has the stream flushed when the program ends. */
void __stream_flush_at_exit(FILE *stream);

/* Makes an idle stream for the flags of open(2); the caller gives it its descriptor or device. */
FILE *__stream_create(int open_flags);
/* Makes a stream on a device from malloc, or frees that. */
FILE *__stream_on_device(struct device *device, int open_flags);
/* The flags of open(2) for a mode of fopen, or -1 with errno set. */
int __stream_open_flags(const char *mode);

/* Writes pending output, or hands unread input back to a file that can seek. Returns 0 or EOF. */
int __stream_flush(FILE *stream);
off_t __stream_seek_device(FILE *stream, off_t offset, int origin);
/* Returns how many of the bytes were accepted. */
size_t __stream_write(FILE *stream, const void *data, size_t size);
/* Reads into an empty buffer. False at the end of the input or on an error. */
bool __stream_fill(FILE *stream);
int __stream_unget(FILE *stream, unsigned char byte);

static inline FILE *first_stream(void) {
    return __atomic_load_n(&__known_streams, __ATOMIC_ACQUIRE);
}

static inline void lock_stream(FILE *stream) {
    if (__builtin_expect(__threads_started, 0))
        flockfile(stream);
}

static inline bool try_lock_stream(FILE *stream) {
    return !__threads_started || ftrylockfile(stream) == 0;
}

static inline void unlock_stream(FILE *stream) {
    if (__builtin_expect(__threads_started, 0))
        funlockfile(stream);
}

static inline int get_byte(FILE *stream) {
    return stream->read_at != stream->read_end || __stream_fill(stream) ? *stream->read_at++ : EOF;
}

/* Bytes are the orientation of a stream whose first operation was not a wide one. */
static inline void orient(FILE *stream, int orientation) {
    if (!(stream->flags & (STREAM_WIDE | STREAM_NARROW)))
        stream->flags |= orientation;
}
