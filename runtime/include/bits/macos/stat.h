/* A file's status as macOS lays it out, with 64-bit inode numbers. Part of <sys/stat.h>. */
#pragma once

struct stat {
    dev_t st_dev;
    mode_t st_mode;
    nlink_t st_nlink;
    ino_t st_ino;
    uid_t st_uid;
    gid_t st_gid;
    dev_t st_rdev;
    struct timespec st_atim, st_mtim, st_ctim, st_birthtimespec;
    off_t st_size;
    blkcnt_t st_blocks;
    blksize_t st_blksize;
    unsigned st_flags, st_gen;
    long __reserved[2];
};

/* Apple's names for what POSIX calls otherwise. */
#define st_atimespec st_atim
#define st_mtimespec st_mtim
#define st_ctimespec st_ctim
#define st_birthtime st_birthtimespec.tv_sec

#define UTIME_NOW (-1)
#define UTIME_OMIT (-2)
