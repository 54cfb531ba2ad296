/* The calls on an open file's contents: reading, writing, seeking and flushing. */
#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

#include "wasi/embedded.h"

/* Short transfers are legal, so one call passes on no more buffers or bytes than every host takes. */
enum { MAX_BUFFERS = 64, MAX_TRANSFER = INT_MAX };

enum transfer { READ, WRITE, READ_AT, WRITE_AT };

/* Checks every buffer of the guest's list, and copies the first non-empty ones. Returns how many. */
static int gather(struct iovec host[MAX_BUFFERS], uint32_t list_address, uint32_t list_length) {
    const struct wasi_iovec *list = GUEST_ARRAY(struct wasi_iovec, list_address, list_length);
    uint32_t room = MAX_TRANSFER;
    int count = 0;
    for (uint32_t i = 0; i < list_length; i++) {
        if (list[i].length == 0)
            continue;
        char *buffer = GUEST_ARRAY(char, list[i].buffer, list[i].length);
        uint32_t length = list[i].length < room ? list[i].length : room;
        if (count < MAX_BUFFERS && length > 0) {
            host[count++] = (struct iovec){.iov_base = buffer, .iov_len = length};
            room -= length;
        }
    }
    /* Even a transfer of nothing must find out whether the descriptor allows it. */
    if (count == 0)
        host[count++] = (struct iovec){.iov_base = host, .iov_len = 0};
    return count;
}

/* preadv and pwritev are not POSIX, so this goes a buffer at a time, up to the first short one. */
static ssize_t transfer_at(int host, bool writing, const struct iovec *buffers, int count, off_t offset) {
    ssize_t total = 0;
    for (const struct iovec *buffer = buffers; buffer < buffers + count; buffer++) {
        ssize_t done = writing ? pwrite(host, buffer->iov_base, buffer->iov_len, offset + total)
                               : pread(host, buffer->iov_base, buffer->iov_len, offset + total);
        if (done < 0)
            return total > 0 ? total : done;
        total += done;
        if ((size_t)done < buffer->iov_len)
            break;
    }
    return total;
}

static uint64_t rights_to_transfer(enum transfer kind) {
    uint64_t to_move = kind == READ || kind == READ_AT ? WASI_RIGHT_READ : WASI_RIGHT_WRITE;
    return kind == READ || kind == WRITE ? to_move : to_move | WASI_RIGHT_SEEK;
}

static wasi_error transfer(enum transfer kind, uint32_t number, uint32_t list_address, uint32_t list_length,
                           uint64_t offset, uint32_t size_address) {
    struct iovec buffers[MAX_BUFFERS];
    int count = gather(buffers, list_address, list_length);
    uint32_t *size = GUEST(uint32_t, size_address);
    struct descriptor *descriptor;
    TRY(__use_descriptor(number, rights_to_transfer(kind), &descriptor));
    if (is_embedded(descriptor) && (kind == READ || kind == READ_AT)) {
        uint64_t *position = kind == READ ? &descriptor->position : &offset;
        return __embedded_read(descriptor->node, buffers, count, position, size);
    }
    int host = descriptor->host;
    ssize_t done;
    do {
        if (kind == READ)
            done = readv(host, buffers, count);
        else if (kind == WRITE)
            done = writev(host, buffers, count);
        else
            done = transfer_at(host, kind == WRITE_AT, buffers, count, (off_t)offset);
    } while (done < 0 && errno == EINTR);
    if (done < 0)
        return __host_error();
    *size = (uint32_t)done;
    return WASI_OK;
}

wasi_error __wasi_fd_read(uint32_t number, uint32_t list, uint32_t length, uint32_t size) {
    return transfer(READ, number, list, length, 0, size);
}

wasi_error __wasi_fd_write(uint32_t number, uint32_t list, uint32_t length, uint32_t size) {
    return transfer(WRITE, number, list, length, 0, size);
}

wasi_error __wasi_fd_pread(uint32_t number, uint32_t list, uint32_t length, uint64_t offset, uint32_t size) {
    return transfer(READ_AT, number, list, length, offset, size);
}

wasi_error __wasi_fd_pwrite(uint32_t number, uint32_t list, uint32_t length, uint64_t offset, uint32_t size) {
    return transfer(WRITE_AT, number, list, length, offset, size);
}

wasi_error __wasi_fd_seek(uint32_t number, uint64_t offset, uint32_t whence, uint32_t position_address) {
    uint64_t *position = GUEST(uint64_t, position_address);
    bool only_tells = offset == 0 && whence == WASI_SEEK_CURRENT;
    struct descriptor *descriptor;
    TRY(__use_descriptor(number, only_tells ? WASI_RIGHT_TELL : WASI_RIGHT_SEEK, &descriptor));
    if (__is_folder(descriptor))
        return WASI_EBADF;
    if (whence > WASI_SEEK_END)
        return WASI_EINVAL;
    if (is_embedded(descriptor))
        return __embedded_seek(descriptor, offset, whence, position);
    int host_whence = whence == WASI_SEEK_SET ? SEEK_SET : whence == WASI_SEEK_CURRENT ? SEEK_CUR : SEEK_END;
    off_t reached = lseek(descriptor->host, (off_t)offset, host_whence);
    if (reached < 0)
        return __host_error();
    *position = (uint64_t)reached;
    return WASI_OK;
}

wasi_error __wasi_fd_tell(uint32_t number, uint32_t position_address) {
    return __wasi_fd_seek(number, 0, WASI_SEEK_CURRENT, position_address);
}

wasi_error __wasi_fd_sync(uint32_t number) {
    struct descriptor *descriptor;
    TRY(__use_descriptor(number, WASI_RIGHT_SYNC, &descriptor));
    return __host_outcome(fsync(descriptor->host));
}

wasi_error __wasi_fd_datasync(uint32_t number) {
    struct descriptor *descriptor;
    TRY(__use_descriptor(number, WASI_RIGHT_DATASYNC, &descriptor));
    return __host_outcome(fdatasync(descriptor->host));
}

/* Advice changes no result, and not every host can take it. */
wasi_error __wasi_fd_advise(uint32_t number, uint64_t offset, uint64_t length, uint32_t advice) {
    (void)offset, (void)length;
    struct descriptor *descriptor;
    TRY(__use_descriptor(number, WASI_RIGHT_ADVISE, &descriptor));
    return advice <= WASI_LAST_ADVICE ? WASI_OK : WASI_EINVAL;
}

/* Not every host can promise space, and a longer file alone would not keep that promise. */
wasi_error __wasi_fd_allocate(uint32_t number, uint64_t offset, uint64_t length) {
    (void)offset, (void)length;
    struct descriptor *descriptor;
    TRY(__use_descriptor(number, WASI_RIGHT_ALLOCATE, &descriptor));
    return __is_folder(descriptor) ? WASI_EBADF : WASI_ENOTSUP;
}
