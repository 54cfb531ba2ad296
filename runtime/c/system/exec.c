/* The forms of exec that search PATH or take a list. None allocates, since they run after a fork. */
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system/system.h"

#define SHELL "/bin/sh"

int execv(const char *path, char *const arguments[]) {
    return execve(path, arguments, environ);
}

/* A file that the kernel does not recognise is taken for a shell script. */
static int exec_program_or_script(const char *path, char *const arguments[], char *const environment[]) {
    execve(path, arguments, environment);
    if (errno != ENOEXEC)
        return -1;
    size_t count = 0;
    while (arguments[count])
        count++;
    char *shell_arguments[count + 3];
    shell_arguments[0] = SHELL;
    shell_arguments[1] = (char *)path;
    shell_arguments[2] = NULL;
    memcpy(shell_arguments + 2, arguments + 1, count * sizeof *arguments);
    return execve(SHELL, shell_arguments, environment);
}

static void exec_in(const char *directory, size_t length, const char *name, char *const arguments[],
                    char *const environment[]) {
    char path[PATH_MAX];
    if (length + 1 + strlen(name) >= sizeof path) {
        errno = ENAMETOOLONG;
        return;
    }
    memcpy(path, directory, length);
    if (length) /* an empty entry means the working directory */
        path[length++] = '/';
    strcpy(path + length, name);
    exec_program_or_script(path, arguments, environment);
}

int execvpe(const char *name, char *const arguments[], char *const environment[]) {
    if (!*name || strchr(name, '/'))
        return exec_program_or_script(name, arguments, environment);
    const char *directory = getenv("PATH");
    if (!directory)
        directory = DEFAULT_PATH;
    int was_denied = 0;
    do {
        size_t length = strcspn(directory, ":");
        exec_in(directory, length, name, arguments, environment);
        if (errno == EACCES)
            was_denied = 1;
        else if (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG)
            return -1;
        directory += length;
    } while (*directory++);
    if (was_denied)
        errno = EACCES;
    return -1;
}

int execvp(const char *name, char *const arguments[]) {
    return execvpe(name, arguments, environ);
}

enum list_form { PLAIN, WITH_ENVIRONMENT, SEARCHING };

static int exec_list(enum list_form form, const char *path, const char *first, va_list rest) {
    size_t count = 0;
    va_list counting;
    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, char *))
        count++;
    va_end(counting);

    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    if (form == SEARCHING)
        return execvp(path, arguments);
    return execve(path, arguments, form == WITH_ENVIRONMENT ? va_arg(rest, char **) : environ);
}

int execl(const char *path, const char *first, ...) {
    va_list rest;
    va_start(rest, first);
    int result = exec_list(PLAIN, path, first, rest);
    va_end(rest);
    return result;
}

int execle(const char *path, const char *first, ...) {
    va_list rest;
    va_start(rest, first);
    int result = exec_list(WITH_ENVIRONMENT, path, first, rest);
    va_end(rest);
    return result;
}

int execlp(const char *name, const char *first, ...) {
    va_list rest;
    va_start(rest, first);
    int result = exec_list(SEARCHING, name, first, rest);
    va_end(rest);
    return result;
}
