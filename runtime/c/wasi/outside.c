/* Tells relative paths from absolute ones for a wasi-libc program outside the sandbox.
 *
 * wasi-libc hands the host `a/b` for both `a/b` and `/a/b`. Such a path is relative unless it lies under the
 * working folder's own absolute path, or is, lies under or lies beside an absolute path in the arguments.
 * Nothing counts as lying beside a path in `/`, and `/` alone counts for nothing. The file system is never
 * asked which of the two exists: a program that removes a missing `lib` must not reach `/lib`.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wasi/wasi.h"

/* An absolute path that the user can mean, cleaned and without its leading slash. */
struct known_path {
    struct known_path *next;
    size_t length;
    /* The length of its folder, in which other names count too; 0 if they do not. */
    size_t folder_length;
    char text[];
};

static struct known_path *known_paths;

static size_t folder_length(const char *path, size_t length) {
    while (length > 0 && path[--length] != '/') {
    }
    return length;
}

void __clean_path(char *path) {
    size_t length = 0;
    for (const char *component = path; *component;) {
        size_t size = strcspn(component, "/");
        const char *next = component[size] ? component + size + 1 : component + size;
        if (size == 2 && component[0] == '.' && component[1] == '.') {
            length = folder_length(path, length);
        } else if (size > 1 || (size == 1 && component[0] != '.')) {
            if (length > 0)
                path[length++] = '/';
            memmove(path + length, component, size);
            length += size;
        }
        component = next;
    }
    path[length] = '\0';
}

static void learn(const char *path, bool with_neighbours) {
    size_t size = strlen(path) + 1;
    struct known_path *known = malloc(sizeof *known + size);
    if (!known)
        __fail_to_start("cannot set up", "the program");
    memcpy(known->text, path, size);
    __clean_path(known->text);
    known->length = strlen(known->text);
    known->folder_length = with_neighbours ? folder_length(known->text, known->length) : 0;
    known->next = known_paths;
    known_paths = known;
}

/* The absolute path in `/p`, `-o/p` or `name=/p`, or null. */
static const char *absolute_path_in(const char *argument) {
    if (argument[0] == '/')
        return argument;
    if (argument[0] == '-' && argument[1] != '\0' && argument[2] == '/')
        return argument + 2;
    const char *equals = strchr(argument, '=');
    return equals && equals[1] == '/' ? equals + 1 : NULL;
}

/* The shell's name for the working folder, which differs from `getcwd` if a symbolic link led there. */
static const char *logical_working_folder(void) {
    const char *pwd = getenv("PWD");
    struct stat named, actual;
    if (!pwd || pwd[0] != '/' || stat(pwd, &named) < 0 || stat(".", &actual) < 0)
        return NULL;
    return named.st_dev == actual.st_dev && named.st_ino == actual.st_ino ? pwd : NULL;
}

void __learn_absolute_paths(char **arguments) {
    /* The program's own name is not something that the user asks it to open. */
    for (size_t i = 1; arguments[0] && arguments[i]; i++) {
        const char *path = absolute_path_in(arguments[i]);
        if (path)
            learn(path, true);
    }
    char physical[PATH_MAX];
    if (getcwd(physical, sizeof physical))
        learn(physical, false);
    const char *logical = logical_working_folder();
    if (logical)
        learn(logical, false);
}

static bool is_or_lies_under(const char *path, size_t length, const struct known_path *known) {
    return known->length > 0 && length >= known->length && memcmp(path, known->text, known->length) == 0 &&
           (length == known->length || path[known->length] == '/');
}

static bool lies_beside(const char *path, size_t folder, const struct known_path *known) {
    return folder > 0 && folder == known->folder_length && memcmp(path, known->text, folder) == 0;
}

bool __path_is_absolute(const char *path) {
    if (strncmp(path, "./", 2) == 0 || strncmp(path, "../", 3) == 0)
        return false;
    /* Judge where the path ends up, so that `..` cannot lead from a known folder to any other. */
    char cleaned[PATH_MAX];
    memcpy(cleaned, path, strlen(path) + 1);
    __clean_path(cleaned);
    size_t length = strlen(cleaned), folder = folder_length(cleaned, length);
    size_t first_length = strcspn(path, "/");
    if (strcspn(cleaned, "/") != first_length || memcmp(cleaned, path, first_length) != 0)
        return false;
    for (const struct known_path *known = known_paths; known; known = known->next) {
        if (is_or_lies_under(cleaned, length, known) || lies_beside(cleaned, folder, known))
            return true;
    }
    return false;
}
