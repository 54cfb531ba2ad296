/* The name under which the user logged in. */
#include <fcntl.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "system/linux/digits.h"
#include "system/unix/kernel.h"

enum { LOGIN_NAME_SIZE = 256, LONGEST_ENTRY = 4096 };

/* The kernel remembers whom `login` let in, whatever user the process has become since. Negative if nobody. */
static long login_user(void) {
    char digits[sizeof "4294967295"] = "";
    long fd = KERNEL(openat, AT_FDCWD, "/proc/self/loginuid", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    KERNEL(read, fd, digits, sizeof digits - 1);
    KERNEL(close, fd);
    long user = whole_number(digits);
    return user == (uid_t)-1 ? -1 : user;
}

int getlogin_r(char *name, size_t size) {
    char buffer[LONGEST_ENTRY];
    struct passwd entry, *found;
    long user = login_user();
    if (user < 0)
        return ENXIO;
    int error = getpwuid_r(user, &entry, buffer, sizeof buffer, &found);
    if (!found)
        return error ?: ENOENT;
    return memccpy(name, entry.pw_name, '\0', size) ? 0 : ERANGE;
}

char *getlogin(void) {
    static char name[LOGIN_NAME_SIZE];
    return __posix_result(-getlogin_r(name, sizeof name)) < 0 ? NULL : name;
}
