/* Finds the folder for each argument with code of its own, and prints the file there.
 *
 * With OLD it does so as wasi-libc did before it had a working folder. Else it drops leading slashes as
 * wasi-libc does now, but as if compiled together with it: ROOT_AS_FOLDER is then what is left of `getcwd`.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wasi/api.h>

static struct folder {
    char *name;
    int descriptor;
} folders[8], *volatile table = folders;
#ifdef SNAPSHOT
static size_t count = 1;
#else
static size_t count;
#endif

__attribute__((noinline)) static void add_folder(const char *name, int descriptor) {
#ifndef OLD
    name += strspn(name, "./");
#endif
    size_t size = strlen(name) + 1;
    char *copy = malloc(size);
    if (!copy)
        abort();
    table[count++] = (struct folder){memcpy(copy, name, size), descriptor};
}

#ifdef OWN_FOLDER
__attribute__((noinline)) static void add_own_folder(int descriptor) { add_folder("/own", descriptor); }
#endif

__attribute__((noinline)) static int resolve(const char *path, const char **rest) {
#ifndef OLD
    while (*path == '/')
        path++;
#endif
    size_t best = 0;
    int found = -1;
    for (size_t left = count; left > 0; left--) {
        const char *name = table[left - 1].name;
#ifdef OLD
        if ((path[0] != '.' || path[1] != '/') && *name == '.')
            name++;
#endif
        size_t length = strlen(name);
        while (length > 1 && name[length - 1] == '/')
            length--;
        if ((found < 0 || length > best) && strncmp(path, name, length) == 0) {
            found = table[left - 1].descriptor;
            best = *name == '.' ? 0 : length;
        }
    }
    for (path += best; *path == '/';)
        path++;
    *rest = path;
    return found;
}

int main(int argc, char **argv) {
    __wasi_prestat_t status;
    for (int descriptor = 3; __wasi_fd_prestat_get(descriptor, &status) == 0; descriptor++) {
        char name[256] = "";
        if (__wasi_fd_prestat_dir_name(descriptor, (uint8_t *)name, sizeof name - 1) == 0)
            add_folder(name, descriptor);
    }
#ifdef OWN_FOLDER
    add_own_folder(argc);
#endif
#ifdef ROOT_AS_FOLDER
    char folder[64];
    puts(strcpy(folder, "/"));
#endif
    for (int nth = 1; nth < argc; nth++) {
        const char *rest;
        char text[64] = "";
        __wasi_size_t size;
        int folder = resolve(argv[nth], &rest), file;
        if (__wasi_path_open(folder, 0, rest, 0, __WASI_RIGHTS_FD_READ, 0, 0, &file) ||
            __wasi_fd_read(file, &(__wasi_iovec_t){(uint8_t *)text, sizeof text - 1}, 1, &size))
            return 1;
        fputs(text, stdout);
    }
}
