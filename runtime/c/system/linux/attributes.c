/* The extended attributes of files. */
#include <sys/xattr.h>

#include "system/unix/kernel.h"

/* A file is named by a path, by a path whose last link is not followed, or by a descriptor. */
#define DEFINE_CALLS(prefix, file_type) \
    ssize_t prefix##getxattr(file_type file, const char *name, void *value, size_t size) { \
        return POSIX(prefix##getxattr, file, name, value, size); \
    } \
    int prefix##setxattr(file_type file, const char *name, const void *value, size_t size, int flags) { \
        return POSIX(prefix##setxattr, file, name, value, size, flags); \
    } \
    ssize_t prefix##listxattr(file_type file, char *names, size_t size) { \
        return POSIX(prefix##listxattr, file, names, size); \
    } \
    int prefix##removexattr(file_type file, const char *name) { \
        return POSIX(prefix##removexattr, file, name); \
    }

DEFINE_CALLS(, const char *)
DEFINE_CALLS(l, const char *)
DEFINE_CALLS(f, int)
