/* fopencookie: a stream over the program's own functions, any of which may be null. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>

#include "libc/stdio/stream.h"

struct custom {
    struct device device;
    void *cookie;
    cookie_io_functions_t functions;
};

static ssize_t read_custom(struct device *device, void *data, size_t size) {
    struct custom *custom = (struct custom *)device;
    return custom->functions.read ? custom->functions.read(custom->cookie, data, size) : 0;
}

static ssize_t write_custom(struct device *device, const void *data, size_t size) {
    struct custom *custom = (struct custom *)device;
    return custom->functions.write ? custom->functions.write(custom->cookie, data, size) : (ssize_t)size;
}

static off_t seek_custom(struct device *device, off_t offset, int origin) {
    struct custom *custom = (struct custom *)device;
    if (custom->functions.seek)
        return custom->functions.seek(custom->cookie, &offset, origin) < 0 ? -1 : offset;
    errno = ESPIPE;
    return -1;
}

static int close_custom(struct device *device) {
    struct custom *custom = (struct custom *)device;
    int result = custom->functions.close ? custom->functions.close(custom->cookie) : 0;
    free(custom);
    return result;
}

FILE *fopencookie(void *cookie, const char *mode, cookie_io_functions_t functions) {
    int flags = __stream_open_flags(mode);
    struct custom *custom = flags < 0 ? NULL : malloc(sizeof *custom);
    if (!custom)
        return NULL;
    *custom = (struct custom){{read_custom, write_custom, seek_custom, close_custom}, cookie, functions};
    return __stream_on_device(&custom->device, flags);
}
