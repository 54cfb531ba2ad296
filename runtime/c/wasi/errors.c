/* Turns the host's errors into WASI's, and reports a program that cannot start. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "wasi/error_numbers.h"
#include "wasi/wasi.h"

wasi_error __host_error(void) {
    int error = errno;
    for (wasi_error number = 1; number < sizeof host_errors; number++) {
        if (host_errors[number] == error)
            return number;
    }
    return WASI_EIO;
}

wasi_error __host_outcome(int result) {
    return result < 0 ? __host_error() : WASI_OK;
}

/* The few reasons that starting can fail for; `strerror` would put every message into every executable. */
static const char *reason(int error) {
    switch (error) {
    case ENOENT:
        return "no such directory";
    case ENOTDIR:
        return "not a directory";
    case EACCES:
        return "permission denied";
    case ENOMEM:
        return "out of memory";
    case EMFILE:
        return "too many open files";
    default:
        return "refused by the system";
    }
}

_Noreturn void __fail_to_start(const char *what, const char *subject) {
    const char *parts[] = {"error: ", what, " ", subject, ": ", reason(errno), "\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
            break;
    }
    _exit(1);
}
