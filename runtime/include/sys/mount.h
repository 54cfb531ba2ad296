/* Mounting file systems on Linux, and the status of a mounted one on macOS. */
#pragma once
#ifdef __linux__
#include <bits/linux/mount.h>

int mount(const char *, const char *, const char *, unsigned long, const void *);
int umount(const char *);
int umount2(const char *, int);
#elif !defined __APPLE__
#error only Linux and macOS have this header
#else
#include <sys/types.h>

#define MNT_RDONLY 0x1
#define MNT_LOCAL 0x1000

struct statfs {
    unsigned f_bsize;
    int f_iosize;
    unsigned long f_blocks, f_bfree, f_bavail, f_files, f_ffree;
    struct {
        int val[2];
    } f_fsid;
    uid_t f_owner;
    unsigned f_type, f_flags, f_fssubtype;
    char f_fstypename[16], f_mntonname[1024], f_mntfromname[1024];
    unsigned __reserved[8];
};

int statfs(const char *, struct statfs *);
int fstatfs(int, struct statfs *);
#endif
