/* The read-only folders that --embed puts into the program.
 *
 * `__wasi_files` is a flat byte string, so it needs no relocation. Without --embed it is one zero byte. Else
 * it is an array of nodes, and then their names and contents. Node 0 only makes the first byte nonzero. Node
 * 1 is a folder whose entries are the embedded folders, under their guest names as typed.
 */
#pragma once

#include <sys/uio.h>

#include "wasi/wasi.h"

struct embedded_node {
    uint32_t is_folder;
    /* The offset of a NUL-terminated string. */
    uint32_t name;
    uint32_t parent;
    /* A file's bytes, or the nodes of a folder's entries, which are sorted by name. */
    uint32_t start, length;
};

extern const char __wasi_files[];

/* The first test is of a constant, so a program that embeds nothing carries none of the code for it. */
static inline bool is_embedded(const struct descriptor *descriptor) {
    return __wasi_files[0] && descriptor && descriptor->node;
}

struct embedded_node __embedded_node(uint32_t number);

/* The descriptor for the folder that was embedded under this name. */
struct descriptor __embedded_folder(const char *guest);

/* Follows `path` from the folder `start`, which it may not leave. */
wasi_error __embedded_find(uint32_t start, const char *path, uint32_t *found);

/* The error for a call that would make, change or remove `path`. */
wasi_error __embedded_refuse_change(uint32_t start, const char *path);

/* Finds `path`, if it can be opened so. */
wasi_error __embedded_open(uint32_t start, const char *path, uint32_t open_flags, bool writing,
                           uint32_t *node);
void __embedded_status(uint32_t node, struct wasi_filestat *status);
/* Moves `offset` past what it has read. */
wasi_error __embedded_read(uint32_t node, const struct iovec *buffers, int count, uint64_t *offset,
                           uint32_t *size);
wasi_error __embedded_seek(struct descriptor *descriptor, uint64_t offset, uint32_t whence,
                           uint64_t *position);
