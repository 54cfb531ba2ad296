/* What a program may learn of its surroundings on WASI, where it is the only process. */
#include <pwd.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include "system/system.h"
#include "system/unix/thread.h"
#include "system/wasip1/files.h"

enum { LONGEST_ENTROPY = 256, TICKS_PER_SECOND = 100 };

long __copy_process(void) {
    return -ENOSYS;
}

int __wasi_sched_yield(void) {
    return WASI(sched_yield);
}

int __wasi_uname(struct utsname *names) {
    *names = (struct utsname){
        .sysname = "wasi", .nodename = "localhost", .release = "1", .machine = "wasm32"};
    return 0;
}

int __find_user(const char *name, unsigned user, struct passwd *entry, char *buffer, size_t size,
                struct passwd **result) {
    *result = NULL;
    return 0;
}

int getpriority(int kind, id_t who) {
    return fail(ENOSYS);
}

ssize_t getrandom(void *buffer, size_t size, unsigned flags) {
    return POSIX_RESULT(WASI(random_get, buffer, size) ?: (ssize_t)size);
}

int getentropy(void *buffer, size_t size) {
    return size > LONGEST_ENTROPY ? fail(EIO) : POSIX_RESULT(WASI(random_get, buffer, size));
}

/* Programs that test for __wasi__ count on these three, which cannot fail. */
void arc4random_buf(void *buffer, size_t size) {
    if (WASI(random_get, buffer, size))
        __abort_with("the engine gives no random bytes\n");
}

unsigned arc4random(void) {
    unsigned value;
    arc4random_buf(&value, sizeof value);
    return value;
}

unsigned arc4random_uniform(unsigned bound) {
    if (bound < 2)
        return 0;
    /* The values below this would make the low results more likely. */
    unsigned least = -bound % bound, value;
    do
        value = arc4random();
    while (value < least);
    return value % bound;
}

long sysconf(int name) {
    switch (name) {
    case _SC_CLK_TCK: return TICKS_PER_SECOND;
    case _SC_OPEN_MAX: return MOST_DESCRIPTORS;
    case _SC_VERSION: return _POSIX_VERSION;
    case _SC_PAGESIZE: return PAGE_SIZE;
    case _SC_LINE_MAX: return LINE_MAX;
    case _SC_IOV_MAX: return IOV_MAX;
    case _SC_HOST_NAME_MAX: return HOST_NAME_MAX;
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN: return 1;
    default: return fail(EINVAL);
    }
}
