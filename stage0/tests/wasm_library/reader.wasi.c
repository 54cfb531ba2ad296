/* A WASI reactor, for reader_host.c. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define EXPORT(name) __attribute__((export_name(#name))) name

static const char *greeting;

__attribute__((constructor)) static void prepare(void) {
    greeting = getenv("GREETING");
}

void *EXPORT(allocate)(size_t size) {
    return malloc(size);
}

/* Gives errno. */
int EXPORT(show)(const char *path) {
    char line[100];
    struct stat status;
    FILE *file = fopen(path, "r");
    if (!file || !fgets(line, sizeof line, file) || stat(path, &status) != 0)
        return errno;
    printf("%s: %s, %lld bytes\n", greeting, line, (long long)status.st_size);
    return fclose(file) | fflush(stdout);
}

int EXPORT(count_entries)(void) {
    struct dirent **entries;
    return time(NULL) > 0 ? scandir("box", &entries, NULL, alphasort) : -1;
}

void EXPORT(quit)(int status) {
    close(STDOUT_FILENO);
    _Exit(status);
}
