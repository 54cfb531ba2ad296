/* Streams on memory: fmemopen's fixed buffer and the growing ones of bytes and of wide characters. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "libc/stdio/stream.h"

struct memory {
    struct device device;
    char *data;
    size_t position, length, capacity; /* in bytes */
    size_t unit;                       /* the size of what the caller counts */
    mbstate_t unfinished;
    bool appends;
    char **reported_data; /* where open_memstream's caller sees the result; null for a fixed buffer */
    size_t *reported_length;
};

static ssize_t read_memory(struct device *device, void *data, size_t size) {
    struct memory *memory = (struct memory *)device;
    if (memory->position >= memory->length)
        return 0;
    if (size > memory->length - memory->position)
        size = memory->length - memory->position;
    memcpy(data, memory->data + memory->position, size);
    memory->position += size;
    return size;
}

static void store(struct memory *memory, const void *data, size_t size) {
    memcpy(memory->data + memory->position, data, size);
    memory->position += size;
    if (memory->position > memory->length) {
        memory->length = memory->position;
        if (memory->length < memory->capacity)
            memory->data[memory->length] = '\0';
    }
}

static ssize_t write_fixed(struct device *device, const void *data, size_t size) {
    struct memory *memory = (struct memory *)device;
    if (memory->appends)
        memory->position = memory->length;
    size_t room = memory->capacity - memory->position;
    if (room == 0) {
        errno = ENOSPC;
        return -1;
    }
    if (size > room)
        size = room;
    store(memory, data, size);
    return size;
}

static void report(const struct memory *memory) {
    size_t size = memory->position < memory->length ? memory->position : memory->length;
    *memory->reported_data = memory->data;
    *memory->reported_length = size / memory->unit;
}

static ssize_t write_growing(struct device *device, const void *data, size_t size) {
    struct memory *memory = (struct memory *)device;
    size_t needed = memory->position + size + memory->unit;
    if (needed > memory->capacity) {
        size_t capacity = needed > 2 * memory->capacity ? needed : 2 * memory->capacity;
        char *moved = realloc(memory->data, capacity);
        if (!moved)
            return -1;
        memset(moved + memory->capacity, 0, capacity - memory->capacity);
        memory->data = moved;
        memory->capacity = capacity;
    }
    store(memory, data, size);
    report(memory);
    return size;
}

/* A wide stream has encoded its characters by the time they arrive. */
static ssize_t write_wide(struct device *device, const void *data, size_t size) {
    struct memory *memory = (struct memory *)device;
    for (size_t i = 0; i < size; i++) {
        wchar_t c;
        size_t used = mbrtowc(&c, (const char *)data + i, 1, &memory->unfinished);
        if (used == (size_t)-1 || (used != (size_t)-2 && write_growing(device, &c, sizeof c) < 0))
            return -1;
    }
    return size;
}

static off_t seek_memory(struct device *device, off_t offset, int origin) {
    struct memory *memory = (struct memory *)device;
    off_t base = origin == SEEK_SET ? 0 : origin == SEEK_CUR ? memory->position : memory->length;
    base /= memory->unit;
    off_t limit = memory->reported_data ? PTRDIFF_MAX / memory->unit : memory->capacity;
    if (offset < -base || offset > limit - base) {
        errno = EINVAL;
        return -1;
    }
    memory->position = (base + offset) * memory->unit;
    if (memory->reported_data)
        report(memory);
    return base + offset;
}

static int close_memory(struct device *device) {
    free(device);
    return 0;
}

static FILE *open_memory(struct memory *memory, int flags) {
    memory->device.read = read_memory;
    memory->device.seek = seek_memory;
    memory->device.close = close_memory;
    memory->device.is_memory = true;
    return __stream_on_device(&memory->device, flags);
}

FILE *fmemopen(void *buffer, size_t size, const char *mode) {
    int flags = __stream_open_flags(mode);
    if (flags < 0)
        return NULL;
    if (size > PTRDIFF_MAX) {
        errno = ENOMEM;
        return NULL;
    }
    struct memory *memory = calloc(1, sizeof *memory + (buffer ? 0 : size));
    if (!memory)
        return NULL;
    memory->device.write = write_fixed;
    memory->data = buffer ? buffer : memory + 1;
    memory->capacity = size;
    memory->unit = 1;
    memory->appends = *mode == 'a';
    if (*mode == 'r')
        memory->length = size;
    else if (*mode == 'a')
        memory->position = memory->length = strnlen(memory->data, size);
    else if (size > 0)
        memory->data[0] = '\0';
    return open_memory(memory, flags);
}

static FILE *open_growing(char **reported_data, size_t *reported_length, size_t unit,
                          ssize_t (*write)(struct device *, const void *, size_t)) {
    struct memory *memory = malloc(sizeof *memory);
    char *data = calloc(1, unit);
    FILE *stream = NULL;
    if (memory && data) {
        *memory = (struct memory){.device.write = write, .data = data, .capacity = unit, .unit = unit};
        memory->reported_data = reported_data;
        memory->reported_length = reported_length;
        report(memory);
        stream = open_memory(memory, O_WRONLY);
    } else {
        free(memory);
    }
    if (!stream)
        free(data);
    return stream;
}

FILE *open_memstream(char **reported_data, size_t *reported_length) {
    return open_growing(reported_data, reported_length, 1, write_growing);
}

FILE *open_wmemstream(wchar_t **reported_data, size_t *reported_length) {
    FILE *stream = open_growing((char **)reported_data, reported_length, sizeof(wchar_t), write_wide);
    if (stream) {
        /* ftell would count buffered bytes as characters. */
        stream->buffering = BUFFER_NOTHING;
        orient(stream, STREAM_WIDE);
    }
    return stream;
}
