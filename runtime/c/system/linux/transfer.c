/* Linux's further ways to move bytes: between descriptors, with flags, and between processes. */
#define _GNU_SOURCE
#include <sys/sendfile.h>
#include <sys/uio.h>

#include "system/unix/kernel.h"

/* The kernel takes an offset in two words, of which a 64-bit one reads only the first. */
enum { HIGH_WORD = 0 };

ssize_t sendfile(int to, int from, off_t *offset, size_t size) {
    return POSIX(sendfile, to, from, offset, size);
}

ssize_t preadv2(int fd, const struct iovec *buffers, int count, off_t offset, int flags) {
    return WAITING(preadv2, fd, buffers, count, offset, HIGH_WORD, flags);
}

ssize_t pwritev2(int fd, const struct iovec *buffers, int count, off_t offset, int flags) {
    return WAITING(pwritev2, fd, buffers, count, offset, HIGH_WORD, flags);
}

ssize_t process_vm_readv(pid_t process, const struct iovec *ours, size_t our_count, const struct iovec *theirs,
                         size_t their_count, unsigned long flags) {
    return POSIX(process_vm_readv, process, ours, our_count, theirs, their_count, flags);
}

ssize_t process_vm_writev(pid_t process, const struct iovec *ours, size_t our_count, const struct iovec *theirs,
                          size_t their_count, unsigned long flags) {
    return POSIX(process_vm_writev, process, ours, our_count, theirs, their_count, flags);
}
