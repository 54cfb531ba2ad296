/* The status of a mounted file system on macOS. */
#pragma once
#ifndef __APPLE__
#error only macOS has this header
#endif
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
