/* Prints the tree under each argument as stdio and dirent see it: sizes, hashes, and last bytes. */
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void require(int holds, const char *path) {
    if (!holds) {
        perror(path);
        exit(1);
    }
}

static void show_file(const char *path, const struct stat *status) {
    FILE *file = fopen(path, "rb");
    require(file != NULL, path);
    struct stat opened;
    require(fstat(fileno(file), &opened) == 0 && opened.st_ino == status->st_ino, path);
    require(poll(&(struct pollfd){fileno(file), POLLIN, 0}, 1, -1) == 1, path);
    unsigned hash = 0;
    for (int byte; (byte = getc(file)) != EOF;)
        hash = hash * 31 + (unsigned)byte;
    long end = ftell(file);
    int last = fseek(file, -1, SEEK_END) == 0 ? getc(file) : EOF;
    printf("%s: %lld bytes, %ld read, hash %x, last %d\n", path, (long long)status->st_size, end, hash, last);
    require(fclose(file) == 0, path);
}

static void show(const char *path) {
    struct stat status;
    require(stat(path, &status) == 0, path);
    if (!S_ISDIR(status.st_mode)) {
        show_file(path, &status);
        return;
    }
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    require(count >= 0, path);
    printf("%s: %d entries\n", path, count);
    for (int nth = 0; nth < count; nth++) {
        char inner[1024];
        snprintf(inner, sizeof inner, "%s/%s", path, entries[nth]->d_name);
        if (strcmp(entries[nth]->d_name, ".") != 0 && strcmp(entries[nth]->d_name, "..") != 0)
            show(inner);
    }
}

int main(int argc, char **argv) {
    for (int nth = 1; nth < argc; nth++)
        show(argv[nth]);
    return 0;
}
