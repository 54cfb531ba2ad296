/* The table from the module's descriptor numbers to the host's, and the calls about descriptors themselves. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wasi/embedded.h"

enum { FIRST_TABLE_SIZE = 16 };

static struct descriptor *table;
static uint32_t table_size;
/* Every number below this one is open. */
static uint32_t first_maybe_free;

struct descriptor *__descriptor(uint32_t number) {
    return number < table_size && table[number].open ? &table[number] : NULL;
}

wasi_error __use_descriptor(uint32_t number, uint64_t rights, struct descriptor **descriptor) {
    *descriptor = __descriptor(number);
    if (!*descriptor)
        return WASI_EBADF;
    return (*descriptor)->dropped_rights & rights ? WASI_ENOTCAPABLE : WASI_OK;
}

bool __is_folder(struct descriptor *descriptor) {
    struct stat file;
    if (is_embedded(descriptor))
        return __embedded_node(descriptor->node).is_folder;
    if (descriptor->kind == KIND_UNKNOWN && fstat(descriptor->host, &file) == 0)
        descriptor->kind = S_ISDIR(file.st_mode) ? KIND_FOLDER : KIND_OTHER;
    return descriptor->kind == KIND_FOLDER;
}

static bool grow_table(void) {
    uint32_t size = table_size ? 2 * table_size : FIRST_TABLE_SIZE;
    struct descriptor *grown = realloc(table, size * sizeof *table);
    if (!grown)
        return false;
    memset(grown + table_size, 0, (size - table_size) * sizeof *table);
    table = grown;
    table_size = size;
    return true;
}

wasi_error __descriptor_add(struct descriptor descriptor, uint32_t *number) {
    while (__descriptor(first_maybe_free))
        first_maybe_free++;
    if (first_maybe_free == table_size && !grow_table()) {
        close(descriptor.host);
        return WASI_ENOMEM;
    }
    descriptor.open = true;
    table[first_maybe_free] = descriptor;
    *number = first_maybe_free;
    return WASI_OK;
}

static void free_number(uint32_t number) {
    table[number].open = false;
    if (number < first_maybe_free)
        first_maybe_free = number;
}

static wasi_error release(struct descriptor *descriptor) {
    free(descriptor->listing.bytes);
    if (descriptor->inherited && __guest_view.has_host)
        return WASI_OK;
    /* The host's standard error stays open, because a trap is reported there. */
    if (descriptor->host == STDERR_FILENO || descriptor->host == AT_FDCWD || is_embedded(descriptor))
        return WASI_OK;
    return __host_outcome(close(descriptor->host));
}

wasi_error __wasi_fd_close(uint32_t number) {
    struct descriptor *descriptor = __descriptor(number);
    if (!descriptor)
        return WASI_EBADF;
    __wasm_need_stack();
    free_number(number);
    return release(descriptor);
}

wasi_error __wasi_fd_renumber(uint32_t from, uint32_t to) {
    struct descriptor *source = __descriptor(from), *target = __descriptor(to);
    if (!source || !target)
        return WASI_EBADF;
    if (from != to) {
        __wasm_need_stack();
        /* As with dup2, an error from closing the target is lost. */
        release(target);
        *target = *source;
        free_number(from);
    }
    return WASI_OK;
}

int __host_descriptor_flags(uint32_t flags) {
    return (flags & WASI_FD_APPEND ? O_APPEND : 0) | (flags & WASI_FD_NONBLOCK ? O_NONBLOCK : 0) |
           (flags & WASI_FD_DSYNC ? O_DSYNC : 0) | (flags & (WASI_FD_SYNC | WASI_FD_RSYNC) ? O_SYNC : 0);
}

wasi_error __wasi_fd_fdstat_set_flags(uint32_t number, uint32_t flags) {
    const int changeable = O_APPEND | O_NONBLOCK;
    struct descriptor *descriptor;
    TRY(__use_descriptor(number, WASI_RIGHT_SET_FLAGS, &descriptor));
    if (flags & ~WASI_FD_FLAGS)
        return WASI_EINVAL;
    if (is_embedded(descriptor))
        return flags & ~WASI_FD_NONBLOCK ? WASI_ENOTSUP : WASI_OK;
    int old = fcntl(descriptor->host, F_GETFL);
    if (old < 0)
        return __host_error();
    int wanted = __host_descriptor_flags(flags);
    if (wanted & ~changeable & ~old)
        return WASI_ENOTSUP;
    /* Go asks for non-blocking standard streams, which would change the parent's terminal or pipe too. */
    if (descriptor->inherited && ((wanted ^ old) & changeable))
        return WASI_ENOTSUP;
    return __host_outcome(fcntl(descriptor->host, F_SETFL, (old & ~changeable) | wanted));
}

static const char *preopen_name(uint32_t number) {
    struct descriptor *descriptor = __descriptor(number);
    return descriptor ? descriptor->preopen_name : NULL;
}

wasi_error __wasi_fd_prestat_get(uint32_t number, uint32_t status_address) {
    struct wasi_prestat *status = GUEST(struct wasi_prestat, status_address);
    const char *name = preopen_name(number);
    if (!name)
        return WASI_EBADF;
    memset(status, 0, sizeof *status);
    status->kind = WASI_PREOPEN_DIRECTORY;
    status->name_length = strlen(name);
    return WASI_OK;
}

wasi_error __wasi_fd_prestat_dir_name(uint32_t number, uint32_t buffer_address, uint32_t capacity) {
    char *buffer = GUEST_ARRAY(char, buffer_address, capacity);
    const char *name = preopen_name(number);
    if (!name)
        return WASI_EBADF;
    size_t length = strlen(name);
    if (length > capacity)
        return WASI_ENAMETOOLONG;
    memcpy(buffer, name, length);
    return WASI_OK;
}
