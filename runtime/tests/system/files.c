/* Descriptors, paths, directories, mappings and polling, in an empty working directory. */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <termios.h>
#include <unistd.h>
#include <utime.h>

#include "show.h"

static void try_descriptors(void) {
    char buffer[16] = "";
    struct iovec parts[] = {{"abc", 3}, {"defg", 4}};
    int fd = open("file", O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    SHOW(open("file", O_RDWR | O_CREAT | O_EXCL, 0666));
    SHOW(writev(fd, parts, 2));
    SHOW(pwritev(fd, parts, 1, 6));
    SHOW(pwrite(fd, "X", 1, 1));
    SHOW(lseek(fd, 0, SEEK_CUR));
    SHOW(preadv(fd, &(struct iovec){buffer, 15}, 1, 1));
    SHOW_TEXT(buffer);
    SHOW(fcntl(fd, F_GETFD));
    SHOW(dup2(fd, 40));
    SHOW(dup2(40, 40));
    SHOW(dup2(41, 41));
    SHOW(fcntl(40, F_GETFD));
    SHOW(fcntl(fd, F_DUPFD, 50));
    SHOW(flock(fd, LOCK_EX));
    SHOW(flock(open("file", O_RDONLY), LOCK_SH | LOCK_NB));
    SHOW(ftruncate(fd, 5000) + fsync(fd) + fdatasync(fd));
    SHOW(posix_fadvise(-1, 0, 0, POSIX_FADV_NORMAL));
    SHOW(isatty(fd) ? 0 : -1);
    SHOW(tcgetattr(fd, &(struct termios){0}));

    char *mapped = mmap(NULL, 5000, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    mapped[4999] = 'm';
    mapped = mremap(mapped, 5000, 1 << 20, MREMAP_MAYMOVE);
    SHOW_TEXT(mapped);
    SHOW(msync(mapped, 5000, MS_SYNC) + munmap(mapped, 1 << 20));
    SHOW(pread(fd, buffer, 8, 4999) * buffer[0]);
    SHOW(mmap(NULL, 1, PROT_READ, MAP_SHARED, 99, 0));
    SHOW(close(fd));
    SHOW(close(fd));
}

static void show_status(const char *path) {
    struct stat status;
    if (SHOW(lstat(path, &status)) == 0)
        printf("%s: mode %o, %ld links, size %ld, changed %ld.%ld\n", path, status.st_mode,
               (long)status.st_nlink, (long)status.st_size, (long)status.st_mtime, status.st_mtim.tv_nsec);
}

static void try_paths(void) {
    SHOW(mkdir("dir", 0777) + mkdir("dir/sub", 0700));
    SHOW(mkdir("dir", 0777));
    SHOW(link("file", "dir/hard") + rename("dir/hard", "dir/moved"));
    SHOW(utime("file", &(struct utimbuf){1, 2}));
    show_status("dir/moved");
    SHOW(chmod("file", 0604) + truncate("file", 3) + utimes("file", (struct timeval[]){{3, 4}, {5, 0}}));
    show_status("file");
    SHOW(symlink("dir/sub", "link") + symlink("../../link/..", "dir/sub/up") + symlink("loop", "loop"));
    SHOW(utimensat(AT_FDCWD, "link", (struct timespec[]){{0, UTIME_OMIT}, {7, 0}}, AT_SYMLINK_NOFOLLOW));
    show_status("link");
    show_status("absent");
    SHOW(access("file", R_OK));
    SHOW(access("file", X_OK));
    SHOW(rmdir("dir"));
    SHOW(unlink("dir"));
    SHOW(mkfifo("dir/fifo", 0600));
    struct statvfs volume;
    SHOW(statvfs(".", &volume) ? -1 : (long)(volume.f_namemax + volume.f_frsize));
    SHOW(getcwd((char[2]){0}, 2) ? 0 : -1);
}

static void try_realpath(void) {
    static const char *const paths[] = {".", "link", "link/up/moved", "link/..//./sub/", "absolute/dir",
                                        "loop", "file/", "file/..", "absent/..", "", "/..", "//"};
    char *here = getcwd(NULL, 0);
    SHOW(symlink(here, "absolute"));
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        char *path = realpath(paths[i], NULL);
        if (path && strncmp(path, here, strlen(here)) == 0)
            printf("%s: HERE%s\n", paths[i], path + strlen(here));
        else
            printf("%s: %s\n", paths[i], path ? path : strerror(errno));
    }
}

static long count_rest(DIR *stream) {
    long count = 0;
    while (readdir(stream))
        count++;
    return count;
}

static void try_directories(void) {
    struct dirent **entries;
    for (int i = 0, count = scandir("dir", &entries, NULL, alphasort); i < count; i++)
        printf("%s %d\n", entries[i]->d_name, entries[i]->d_type);
    SHOW(opendir("file") ? 0 : -1);
    SHOW(fdopendir(open("file", O_RDONLY)) ? 0 : -1);

    DIR *stream = opendir("dir/sub");
    for (int i = 0; i < 300; i++) {
        char name[NAME_MAX];
        sprintf(name, "%0200d", i);
        close(openat(dirfd(stream), name, O_CREAT | O_WRONLY, 0600));
    }
    for (int i = 0; i < 100; i++)
        readdir(stream);
    long position = telldir(stream);
    SHOW(count_rest(stream));
    seekdir(stream, position);
    SHOW(count_rest(stream));
    rewinddir(stream);
    SHOW(count_rest(stream));
    SHOW(closedir(stream));
}

static void try_polling(void) {
    int ends[2], waiting;
    SHOW(pipe2(ends, O_NONBLOCK));
    struct pollfd watched[] = {{ends[0], POLLIN, 0}, {99, POLLIN, 0}};
    SHOW(poll(watched, 1, 1));
    SHOW(read(ends[0], &waiting, 1));
    SHOW(write(ends[1], "hi", 2) + close(ends[1]));
    SHOW(poll(watched, 2, -1));
    SHOW(watched[0].revents << 8 | watched[1].revents);
    SHOW(ioctl(ends[0], FIONREAD, &waiting) ? -1 : waiting);
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(ends[0], &readable);
    SHOW(select(ends[0] + 1, &readable, NULL, NULL, &(struct timeval){0, 0}));
    SHOW(pselect(ends[0] + 1, &readable, NULL, NULL, NULL, NULL));
    SHOW(FD_ISSET(ends[0], &readable));
}

int main(void) {
    umask(022);
    try_descriptors();
    try_paths();
    try_realpath();
    try_directories();
    try_polling();
}
