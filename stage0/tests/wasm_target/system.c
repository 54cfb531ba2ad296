/* Files, directories, descriptors, clocks and memory, as far as WASI and Linux agree. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../language/show.h"

#define TRY(...) printf("%s: %s\n", #__VA_ARGS__, (__VA_ARGS__) < 0 ? strerror(errno) : "done")

static long long size_of(const char *path) {
    struct stat status;
    return stat(path, &status) < 0 ? -1 : status.st_size;
}

static void descriptors(void) {
    char text[16] = "";
    int fd = open("file", O_RDWR | O_CREAT | O_EXCL, 0600), copy = dup(fd);
    TRY(open("file", O_RDWR | O_CREAT | O_EXCL, 0600));
    SHOW(write(fd, "abcdef", 6)); SHOW(lseek(copy, 0, SEEK_CUR)); TRY(close(fd)); TRY(close(fd));
    SHOW(pwrite(copy, "XY", 2, 1)); SHOW(pread(copy, text, sizeof text, 0)); SHOW_TEXT(text);
    SHOW(lseek(copy, 5LL << 30, SEEK_SET)); SHOW(isatty(copy)); SHOW(fcntl(copy, F_GETFL) & O_ACCMODE);
    SHOW(dup2(copy, 40)); TRY(close(copy)); TRY(ftruncate(40, 3)); SHOW(size_of("file"));
    struct pollfd entries[] = {{copy, POLLIN}, {-1, POLLIN}};
    SHOW(poll(entries, 2, 1000)); SHOW(entries[0].revents == POLLNVAL); TRY(close(40));
    FILE *stream = fopen("file", "a");
    fputs("more", stream);
    stream = freopen("file", "r", stream);
    SHOW_TEXT(fgets(text, sizeof text, stream)); SHOW(fclose(stream));
}

static void paths(void) {
    char text[4096] = "";
    struct stat status;
    TRY(mkdir("a", 0700)); TRY(mkdir("a", 0700)); TRY(mkdir("./a//b/", 0700)); TRY(open("", O_RDONLY));
    TRY(rename("file", "a/b/moved")); TRY(symlink("b/moved", "a/soft")); TRY(link("a/b/moved", "hard"));
    SHOW(readlink("a/soft", text, sizeof text)); SHOW_TEXT(text); SHOW(size_of("a/soft"));
    SHOW(lstat("a/soft", &status) == 0 && S_ISLNK(status.st_mode)); TRY(rmdir("a")); TRY(chdir("hard"));
    TRY(chdir("a/b")); SHOW_TEXT(strrchr(getcwd(text, sizeof text), '/')); SHOW(size_of("../../hard"));
    TRY(chdir("..")); SHOW(size_of(strcat(text, "/moved"))); TRY(access("hard", F_OK)); TRY(chdir(".."));
    TRY(utimensat(AT_FDCWD, "hard", (struct timespec[]){{1}, {5000000000}}, 0));
    SHOW(stat("hard", &status) == 0 ? status.st_mtime : -1); SHOW(status.st_nlink);
    int dir = open("a", O_RDONLY | O_DIRECTORY);
    TRY(unlinkat(dir, "soft", 0)); TRY(remove("a/b/moved")); TRY(remove("a/b")); TRY(close(dir));
}

static void directories(void) {
    char name[128];
    for (int i = 0; i < 400; i++) {
        snprintf(name, sizeof name, "a/%060d", i);
        close(creat(name, 0600));
    }
    DIR *stream = opendir("a");
    int sum = 0;
    for (struct dirent *entry; (entry = readdir(stream));)
        if (entry->d_type == DT_REG && unlinkat(dirfd(stream), entry->d_name, 0) == 0)
            sum += atoi(entry->d_name);
    SHOW(sum); TRY(closedir(stream)); TRY(rmdir("a")); TRY(unlink("hard"));
}

/* Takes 6 GiB in all, so the pages must be used again. */
static void memory(void) {
    int intact = 0;
    for (int round = 0; round < 48; round++) {
        size_t size = (size_t)(40 + round % 3) << 20;
        char *first = calloc(size, 1), *second = malloc(300000);
        intact += first[size - 1] == 0;
        first[size - 1] = round;
        first = realloc(first, round < 2 ? 2 * size : size + 100);
        intact += first[size - 1] == round;
        free(first);
        free(second);
        free(aligned_alloc(1 << 20, 90 << 20));
    }
    SHOW(intact); SHOW(malloc(HIDE((size_t)-100)) == NULL);
}

static void clocks(void) {
    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    TRY(usleep(20000));
    clock_gettime(CLOCK_MONOTONIC, &after);
    SHOW((after.tv_sec - before.tv_sec) * 1000000000LL + after.tv_nsec - before.tv_nsec >= 20000000);
    SHOW(time(NULL) > 1700000000); SHOW(clock() >= 0);
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_timedlock(&mutex, &(struct timespec){1}) == ETIMEDOUT);
}

int main(void) {
    descriptors();
    paths();
    directories();
    memory();
    clocks();
    setenv("NEW", "value", 1);
    SHOW_TEXT(getenv("NEW"));
    return 3;
}
