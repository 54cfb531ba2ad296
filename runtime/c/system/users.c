/* The user database. */
#include <errno.h>
#include <pwd.h>

#include "system/system.h"

enum { LONGEST_LINE = 4096 };

static struct passwd *find_shared_entry(const char *name, uid_t user) {
    static struct passwd entry;
    static char buffer[LONGEST_LINE];
    struct passwd *result;
    int error = __find_user(name, user, &entry, buffer, sizeof buffer, &result);
    if (error)
        errno = error;
    return result;
}

int getpwnam_r(const char *name, struct passwd *entry, char *buffer, size_t size, struct passwd **result) {
    return __find_user(name, 0, entry, buffer, size, result);
}

int getpwuid_r(uid_t user, struct passwd *entry, char *buffer, size_t size, struct passwd **result) {
    return __find_user(NULL, user, entry, buffer, size, result);
}

struct passwd *getpwnam(const char *name) {
    return find_shared_entry(name, 0);
}

struct passwd *getpwuid(uid_t user) {
    return find_shared_entry(NULL, user);
}
