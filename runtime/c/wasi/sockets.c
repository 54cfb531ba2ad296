/* The sock_* calls. Preview 1 cannot make a socket, so all that they do is tell what a descriptor is. */
#include "wasi/wasi.h"

/* Only a standard stream can be a socket, and that is there to be read and written. */
static wasi_error refuse_socket_call(uint32_t number) {
    struct descriptor *descriptor = __descriptor(number);
    struct stat file;
    if (!descriptor)
        return WASI_EBADF;
    bool is_socket = descriptor->inherited && fstat(descriptor->host, &file) == 0 && S_ISSOCK(file.st_mode);
    return is_socket ? WASI_ENOTSUP : WASI_ENOTSOCK;
}

wasi_error __wasi_sock_accept(uint32_t number, uint32_t flags, uint32_t accepted) {
    (void)flags, (void)accepted;
    return refuse_socket_call(number);
}

wasi_error __wasi_sock_recv(uint32_t number, uint32_t list, uint32_t length, uint32_t flags, uint32_t size,
                            uint32_t result_flags) {
    (void)list, (void)length, (void)flags, (void)size, (void)result_flags;
    return refuse_socket_call(number);
}

wasi_error __wasi_sock_send(uint32_t number, uint32_t list, uint32_t length, uint32_t flags, uint32_t size) {
    (void)list, (void)length, (void)flags, (void)size;
    return refuse_socket_call(number);
}

wasi_error __wasi_sock_shutdown(uint32_t number, uint32_t how) {
    (void)how;
    return refuse_socket_call(number);
}
