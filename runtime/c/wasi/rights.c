/* A descriptor's type, flags and rights: fd_fdstat_get and fd_fdstat_set_rights.
 *
 * It starts with all the rights that its type and access mode allow, which the host enforces. So only those
 * that the module has given up are stored.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "wasi/embedded.h"

static uint16_t guest_descriptor_flags(int flags) {
    int synchronous = (flags & O_SYNC) == O_SYNC ? WASI_FD_SYNC : flags & O_DSYNC ? WASI_FD_DSYNC : 0;
    return (flags & O_APPEND ? WASI_FD_APPEND : 0) | (flags & O_NONBLOCK ? WASI_FD_NONBLOCK : 0) |
           synchronous;
}

/* wasi-libc masks what it asks of path_open with the inherited rights, so those are complete. */
static void describe_directory(struct wasi_fdstat *status) {
    const uint64_t of_contents = WASI_RIGHT_READ | WASI_RIGHT_WRITE | WASI_RIGHT_SEEK | WASI_RIGHT_TELL |
                                 WASI_RIGHT_ALLOCATE | WASI_RIGHT_SET_SIZE | WASI_RIGHT_POLL;
    status->type = WASI_TYPE_DIRECTORY;
    status->rights = WASI_RIGHTS_ALL & ~of_contents;
    status->inherited_rights = WASI_RIGHTS_ALL;
}

static uint64_t file_rights(int host, uint8_t type, int access_mode) {
    uint64_t rights = WASI_RIGHTS_ALL & ~WASI_RIGHTS_OF_PATHS;
    if (access_mode == O_RDONLY)
        rights &= ~(uint64_t)(WASI_RIGHT_WRITE | WASI_RIGHT_ALLOCATE | WASI_RIGHT_SET_SIZE);
    if (access_mode == O_WRONLY)
        rights &= ~(uint64_t)WASI_RIGHT_READ;
    /* A character device without these two rights is what guests take for a terminal. */
    bool seeks = type == WASI_TYPE_REGULAR_FILE || type == WASI_TYPE_BLOCK_DEVICE ||
                 (type == WASI_TYPE_CHARACTER_DEVICE && !isatty(host));
    return seeks ? rights : rights & ~(uint64_t)(WASI_RIGHT_SEEK | WASI_RIGHT_TELL);
}

static void describe_embedded(struct wasi_fdstat *status, const struct descriptor *descriptor) {
    if (__embedded_node(descriptor->node).is_folder) {
        describe_directory(status);
    } else {
        status->type = WASI_TYPE_REGULAR_FILE;
        status->rights = file_rights(descriptor->host, status->type, O_RDONLY);
    }
}

static wasi_error describe_host_file(struct wasi_fdstat *status, int host) {
    struct stat file;
    int flags = fcntl(host, F_GETFL);
    if (flags < 0 || fstat(host, &file) < 0)
        return __host_error();
    status->flags = guest_descriptor_flags(flags);
    status->type = __guest_file_type(file.st_mode);
    if (status->type == WASI_TYPE_DIRECTORY)
        describe_directory(status);
    else
        status->rights = file_rights(host, status->type, flags & O_ACCMODE);
    return WASI_OK;
}

static wasi_error describe_descriptor(struct wasi_fdstat *status, const struct descriptor *descriptor) {
    if (!descriptor)
        return WASI_EBADF;
    memset(status, 0, sizeof *status);
    if (descriptor->kind == KIND_FOLDER)
        describe_directory(status);
    else if (is_embedded(descriptor))
        describe_embedded(status, descriptor);
    else
        TRY(describe_host_file(status, descriptor->host));
    status->rights &= ~descriptor->dropped_rights;
    status->inherited_rights &= ~descriptor->dropped_inherited_rights;
    return WASI_OK;
}

wasi_error __wasi_fd_fdstat_get(uint32_t number, uint32_t status_address) {
    return describe_descriptor(GUEST(struct wasi_fdstat, status_address), __descriptor(number));
}

wasi_error __wasi_fd_fdstat_set_rights(uint32_t number, uint64_t rights, uint64_t inherited_rights) {
    struct descriptor *descriptor = __descriptor(number);
    struct wasi_fdstat status;
    TRY(describe_descriptor(&status, descriptor));
    if ((rights & ~status.rights) || (inherited_rights & ~status.inherited_rights))
        return WASI_ENOTCAPABLE;
    descriptor->dropped_rights |= status.rights & ~rights;
    descriptor->dropped_inherited_rights |= status.inherited_rights & ~inherited_rights;
    return WASI_OK;
}
