/* A file's type, size and times: their conversion, and the calls that get and set them by descriptor. */
#include <string.h>
#include <unistd.h>

#include "wasi/embedded.h"

uint8_t __guest_file_type(mode_t mode) {
    switch (mode & S_IFMT) {
    case S_IFREG:
        return WASI_TYPE_REGULAR_FILE;
    case S_IFDIR:
        return WASI_TYPE_DIRECTORY;
    case S_IFLNK:
        return WASI_TYPE_SYMBOLIC_LINK;
    case S_IFCHR:
        return WASI_TYPE_CHARACTER_DEVICE;
    case S_IFBLK:
        return WASI_TYPE_BLOCK_DEVICE;
    default:
        /* WASI has no type for a pipe, and a socket here is good only for reading and writing. */
        return WASI_TYPE_UNKNOWN;
    }
}

void __guest_file_status(struct wasi_filestat *guest, const struct stat *host) {
    /* Field by field, so that no byte of the host's stack lands in the padding. */
    memset(guest, 0, sizeof *guest);
    guest->device = host->st_dev;
    guest->inode = host->st_ino;
    guest->type = __guest_file_type(host->st_mode);
    guest->links = host->st_nlink;
    guest->size = (uint64_t)host->st_size;
    guest->accessed = __guest_time(host->st_atim);
    guest->modified = __guest_time(host->st_mtim);
    guest->changed = __guest_time(host->st_ctim);
}

static wasi_error host_file_time(struct timespec *time, uint64_t nanoseconds, bool given, bool now) {
    *time = given ? __host_time(nanoseconds) : (struct timespec){.tv_nsec = now ? UTIME_NOW : UTIME_OMIT};
    return given && now ? WASI_EINVAL : WASI_OK;
}

wasi_error __host_file_times(struct timespec times[2], uint64_t accessed, uint64_t modified, uint32_t flags) {
    if (flags & ~(WASI_SET_ACCESS | WASI_SET_ACCESS_NOW | WASI_SET_MODIFY | WASI_SET_MODIFY_NOW))
        return WASI_EINVAL;
    TRY(host_file_time(&times[0], accessed, flags & WASI_SET_ACCESS, flags & WASI_SET_ACCESS_NOW));
    return host_file_time(&times[1], modified, flags & WASI_SET_MODIFY, flags & WASI_SET_MODIFY_NOW);
}

wasi_error __wasi_fd_filestat_get(uint32_t number, uint32_t status_address) {
    struct wasi_filestat *status = GUEST(struct wasi_filestat, status_address);
    struct descriptor *descriptor;
    TRY(__use_descriptor(number, WASI_RIGHT_STATUS, &descriptor));
    if (is_embedded(descriptor)) {
        __embedded_status(descriptor->node, status);
        return WASI_OK;
    }
    struct stat file;
    TRY(__host_outcome(fstat(descriptor->host, &file)));
    __guest_file_status(status, &file);
    return WASI_OK;
}

/* A file given as a standard stream is there to be read or written. From inside the sandbox it cannot be
 * cut short, which would undo a `>>`, or be given other times. */
static wasi_error use_to_change(uint32_t number, uint64_t right, struct descriptor **descriptor) {
    TRY(__use_descriptor(number, right, descriptor));
    return (*descriptor)->inherited && __guest_view.sandboxed ? WASI_EBADF : WASI_OK;
}

wasi_error __wasi_fd_filestat_set_size(uint32_t number, uint64_t size) {
    struct descriptor *descriptor;
    TRY(use_to_change(number, WASI_RIGHT_SET_SIZE, &descriptor));
    return __host_outcome(ftruncate(descriptor->host, (off_t)size));
}

wasi_error __wasi_fd_filestat_set_times(uint32_t number, uint64_t accessed, uint64_t modified,
                                        uint32_t flags) {
    struct descriptor *descriptor;
    TRY(use_to_change(number, WASI_RIGHT_SET_TIMES, &descriptor));
    struct timespec times[2];
    TRY(__host_file_times(times, accessed, modified, flags));
    return __host_outcome(futimens(descriptor->host, times));
}
