/* Finds, describes and reads embedded files. Their descriptors have no host descriptor behind them. */
#include "wasi/embedded.h"

#include <string.h>

enum { TOP_NODE = 1 };

/* No host has such a device, so that no embedded file is taken to be one of the host's. */
#define EMBEDDED_DEVICE UINT64_MAX

struct embedded_node __embedded_node(uint32_t number) {
    struct embedded_node node;
    memcpy(&node, __wasi_files + number * sizeof node, sizeof node);
    return node;
}

/* Zero if the folder has no such entry. */
static uint32_t find_entry(uint32_t folder, const char *name, size_t length) {
    struct embedded_node node = __embedded_node(folder);
    uint32_t low = node.start, high = node.start + node.length;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const char *entry = __wasi_files + __embedded_node(middle).name;
        int order = strncmp(entry, name, length);
        if (order == 0 && entry[length] == '\0')
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

struct descriptor __embedded_folder(const char *guest) {
    return (struct descriptor){.host = NO_HOST, .node = find_entry(TOP_NODE, guest, strlen(guest))};
}

/* Also tells whether it got as far as the last component. */
static wasi_error walk(uint32_t start, const char *path, uint32_t *found, bool *is_last) {
    if (*path == '/')
        return WASI_EPERM;
    for (*found = start; *path;) {
        size_t length = strcspn(path, "/");
        struct embedded_node folder = __embedded_node(*found);
        *is_last = path[length + strspn(path + length, "/")] == '\0';
        if (!folder.is_folder)
            return WASI_ENOTDIR;
        if (length == 2 && path[0] == '.' && path[1] == '.') {
            if (*found == start)
                return WASI_EPERM;
            *found = folder.parent;
        } else if (length > 1 || (length == 1 && path[0] != '.')) {
            *found = find_entry(*found, path, length);
            if (!*found)
                return WASI_ENOENT;
        }
        /* A slash is a step of its own, so that one after a file's name fails. */
        path += length ? length : 1;
    }
    return WASI_OK;
}

wasi_error __embedded_find(uint32_t start, const char *path, uint32_t *found) {
    bool is_last;
    return walk(start, path, found, &is_last);
}

wasi_error __embedded_refuse_change(uint32_t start, const char *path) {
    uint32_t node;
    bool is_last = false;
    wasi_error error = walk(start, path, &node, &is_last);
    return error == WASI_OK || (error == WASI_ENOENT && is_last) ? WASI_EROFS : error;
}

wasi_error __embedded_open(uint32_t start, const char *path, uint32_t open_flags, bool writing,
                           uint32_t *node) {
    bool is_last = false, creating = open_flags & WASI_OPEN_CREATE;
    wasi_error error = walk(start, path, node, &is_last);
    if (error != WASI_OK)
        return error == WASI_ENOENT && is_last && creating ? WASI_EROFS : error;
    bool is_folder = __embedded_node(*node).is_folder;
    if (creating && (open_flags & WASI_OPEN_EXCLUSIVE))
        return WASI_EEXIST;
    if (!is_folder && (open_flags & WASI_OPEN_DIRECTORY))
        return WASI_ENOTDIR;
    if (writing || (open_flags & WASI_OPEN_TRUNCATE) || (creating && is_folder))
        return is_folder ? WASI_EISDIR : WASI_EROFS;
    return WASI_OK;
}

void __embedded_status(uint32_t number, struct wasi_filestat *status) {
    struct embedded_node node = __embedded_node(number);
    memset(status, 0, sizeof *status);
    status->device = EMBEDDED_DEVICE;
    status->inode = number;
    status->type = node.is_folder ? WASI_TYPE_DIRECTORY : WASI_TYPE_REGULAR_FILE;
    status->links = 1;
    status->size = node.is_folder ? 0 : node.length;
}

wasi_error __embedded_read(uint32_t number, const struct iovec *buffers, int count, uint64_t *offset,
                           uint32_t *size) {
    struct embedded_node node = __embedded_node(number);
    if (node.is_folder)
        return WASI_EISDIR;
    uint64_t first = *offset;
    for (int nth = 0; nth < count && *offset < node.length; nth++) {
        size_t left = node.length - *offset;
        size_t length = buffers[nth].iov_len < left ? buffers[nth].iov_len : left;
        memcpy(buffers[nth].iov_base, __wasi_files + node.start + *offset, length);
        *offset += length;
    }
    *size = (uint32_t)(*offset - first);
    return WASI_OK;
}

wasi_error __embedded_seek(struct descriptor *descriptor, uint64_t offset, uint32_t whence,
                           uint64_t *position) {
    uint64_t end = __embedded_node(descriptor->node).length;
    uint64_t from = whence == WASI_SEEK_SET ? 0 : whence == WASI_SEEK_CURRENT ? descriptor->position : end;
    /* Both a sum below zero and one that is too large have the top bit. */
    if (from + offset > INT64_MAX)
        return WASI_EINVAL;
    *position = descriptor->position = from + offset;
    return WASI_OK;
}
