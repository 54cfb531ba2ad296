/* Temporary files and folders with names that are hard to guess. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLACEHOLDER "XXXXXX"
#define DEFAULT_TEMPLATE P_tmpdir "/file" PLACEHOLDER
enum { PLACEHOLDER_LENGTH = sizeof PLACEHOLDER - 1 };

static int randomize(char *placeholder) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    unsigned char noise[PLACEHOLDER_LENGTH];
    if (getentropy(noise, sizeof noise) < 0)
        return -1;
    for (int i = 0; i < PLACEHOLDER_LENGTH; i++)
        placeholder[i] = letters[noise[i] % (sizeof letters - 1)];
    return 0;
}

/* Tries names until `claim` answers something other than EEXIST, and returns that answer. */
static int claim_name(char *template, int suffix_length, int (*claim)(const char *, int), int flags) {
    size_t length = strlen(template), tail = (size_t)suffix_length + PLACEHOLDER_LENGTH;
    if (suffix_length < 0 || length < tail ||
        strncmp(template + length - tail, PLACEHOLDER, PLACEHOLDER_LENGTH) != 0) {
        errno = EINVAL;
        return -1;
    }
    for (int attempt = 0; attempt < TMP_MAX && randomize(template + length - tail) == 0; attempt++) {
        int result = claim(template, flags);
        if (result >= 0 || errno != EEXIST)
            return result;
    }
    return -1;
}

static int claim_file(const char *path, int flags) {
    return open(path, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
}

static int claim_folder(const char *path, int permissions) {
    return mkdir(path, permissions);
}

static int check_unused(const char *path, int flags) {
    struct stat status;
    if (fstatat(AT_FDCWD, path, &status, flags) == 0)
        errno = EEXIST;
    return errno == ENOENT ? 0 : -1;
}

int mkstemp(char *template) {
    return claim_name(template, 0, claim_file, 0);
}

int mkstemps(char *template, int suffix_length) {
    return claim_name(template, suffix_length, claim_file, 0);
}

int mkostemp(char *template, int flags) {
    return claim_name(template, 0, claim_file, flags);
}

int mkostemps(char *template, int suffix_length, int flags) {
    return claim_name(template, suffix_length, claim_file, flags);
}

char *mkdtemp(char *template) {
    return claim_name(template, 0, claim_folder, S_IRWXU) < 0 ? NULL : template;
}

char *mktemp(char *template) {
    if (claim_name(template, 0, check_unused, AT_SYMLINK_NOFOLLOW) < 0)
        *template = '\0';
    return template;
}

char *tmpnam(char *name) {
    static char shared_name[L_tmpnam];
    name = strcpy(name ? name : shared_name, DEFAULT_TEMPLATE);
    return *mktemp(name) ? name : NULL;
}

static bool is_folder(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *tempnam(const char *folder, const char *prefix) {
    const char *preferred = getenv("TMPDIR");
    folder = is_folder(preferred) ? preferred : is_folder(folder) ? folder : P_tmpdir;
    char *name;
    if (asprintf(&name, "%s/%.5s" PLACEHOLDER, folder, prefix && *prefix ? prefix : "file") < 0)
        return NULL;
    if (*mktemp(name))
        return name;
    free(name);
    return NULL;
}

FILE *tmpfile(void) {
    char name[] = DEFAULT_TEMPLATE;
    int descriptor = mkstemp(name);
    if (descriptor < 0)
        return NULL;
    unlink(name);
    FILE *stream = fdopen(descriptor, "w+");
    if (!stream)
        close(descriptor);
    return stream;
}
