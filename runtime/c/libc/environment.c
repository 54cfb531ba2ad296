/* The environment. What setenv makes is never freed: a caller of getenv may still hold it. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif

#include "system/lock.h"

/* The array that `environ` points to once it has had to grow, unless the program has replaced it since. */
static char **own_array;
static size_t own_capacity;

static char **find(const char *name, size_t length) {
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return entry;
    return NULL;
}

char *getenv(const char *name) {
    size_t length = strlen(name);
    char **entry = length > 0 ? find(name, length) : NULL;
    return entry ? *entry + length + 1 : NULL;
}

/* Whether the program has privileges that whoever set its environment lacks. */
static bool is_privileged(void) {
#ifdef __linux__
    int saved_errno = errno;
    bool secure = getauxval(AT_SECURE);
    errno = saved_errno;
    return secure;
#elif defined __wasi__
    return false;
#else
    return getuid() != geteuid() || getgid() != getegid();
#endif
}

char *secure_getenv(const char *name) {
    return is_privileged() ? NULL : getenv(name);
}

static int append(char *entry) {
    size_t count = 0;
    while (environ && environ[count])
        count++;
    if (environ != own_array || count + 2 > own_capacity) {
        size_t capacity = 2 * (count + 2);
        char **array = malloc(capacity * sizeof *array);
        if (!array)
            return -1;
        for (size_t i = 0; i < count; i++)
            array[i] = environ[i];
        environ = own_array = array;
        own_capacity = capacity;
    }
    environ[count + 1] = NULL;
    environ[count] = entry;
    return 0;
}

static int install(char *entry, size_t name_length) {
    __lock(ENVIRONMENT_LOCK);
    char **present = find(entry, name_length);
    if (present)
        *present = entry;
    int result = present ? 0 : append(entry);
    __unlock(ENVIRONMENT_LOCK);
    return result;
}

static bool check_name(const char *name) {
    if (name && *name && !strchr(name, '='))
        return true;
    errno = EINVAL;
    return false;
}

int setenv(const char *name, const char *value, int overwrite) {
    if (!check_name(name))
        return -1;
    const char *present = getenv(name);
    if (present && (!overwrite || strcmp(present, value) == 0))
        return 0;
    size_t length = strlen(name);
    char *entry = malloc(length + strlen(value) + sizeof "=");
    if (!entry)
        return -1;
    strcpy(stpcpy(stpcpy(entry, name), "="), value);
    int result = install(entry, length);
    if (result < 0)
        free(entry);
    return result;
}

int unsetenv(const char *name) {
    if (!check_name(name))
        return -1;
    __lock(ENVIRONMENT_LOCK);
    for (char **entry; (entry = find(name, strlen(name)));)
        for (; *entry; entry++)
            entry[0] = entry[1];
    __unlock(ENVIRONMENT_LOCK);
    return 0;
}

int putenv(char *entry) {
    const char *equals = strchr(entry, '=');
    return equals ? install(entry, equals - entry) : unsetenv(entry);
}

int clearenv(void) {
    environ = NULL;
    return 0;
}
