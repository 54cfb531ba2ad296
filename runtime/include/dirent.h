/* Reading directories. */
#pragma once
#include <sys/types.h>

typedef struct __directory DIR;

struct dirent {
    ino_t d_ino;
#ifdef __APPLE__
    unsigned long d_seekoff;
    unsigned short d_reclen, d_namlen;
    unsigned char d_type;
    char d_name[1024];
#else
    off_t d_off;
    unsigned short d_reclen;
    unsigned char d_type;
    char d_name[256];
#endif
};
#define _DIRENT_HAVE_D_TYPE 1
#define _DIRENT_HAVE_D_RECLEN 1

#define DT_UNKNOWN 0
#define DT_FIFO 1
#define DT_CHR 2
#define DT_DIR 4
#define DT_BLK 6
#define DT_REG 8
#define DT_LNK 10
#define DT_SOCK 12
#define DT_WHT 14
#define IFTODT(mode) ((mode) >> 12 & 0xf)
#define DTTOIF(type) ((type) << 12)
#define d_fileno d_ino
#define MAXNAMLEN 255

DIR *opendir(const char *);
DIR *fdopendir(int);
int closedir(DIR *);
struct dirent *readdir(DIR *);
int readdir_r(DIR *__restrict, struct dirent *__restrict, struct dirent **__restrict);
void rewinddir(DIR *);
long telldir(DIR *);
void seekdir(DIR *, long);
int dirfd(DIR *);
int alphasort(const struct dirent **, const struct dirent **);
int scandir(const char *, struct dirent ***, int (*)(const struct dirent *),
            int (*)(const struct dirent **, const struct dirent **));
#ifdef _GNU_SOURCE
int versionsort(const struct dirent **, const struct dirent **);
#endif
