/* From the program's descriptors and paths to the engine's. */
#pragma once
#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "system/unix/kernel.h"
#include "system/wasip1/imports.h"

enum { MOST_DESCRIPTORS = 1024 };

/* The engine's number for a descriptor, or -1, which the engine answers with EBADF. */
int __engine_descriptor(int fd);

/* Gives the lowest free descriptor from `least` on for one of the engine's, or -EMFILE. */
int __add_descriptor(int engines, int least);

/* A path as the engine wants it: beneath one of its directories. */
struct place {
    int dir;
    const char *path;
    char joined[PATH_MAX];
};

#define PLACE(place) (place).dir, (place).path, strlen((place).path)
#define PLACE_AND_LOOKUP(place, follows) \
    (place).dir, (follows) ? WASI_LOOKUP_FOLLOW : 0, (place).path, strlen((place).path)

/* Answers as KERNEL does. */
int __locate(struct place *place, int dir, const char *path);

/* The bits of S_IFMT for one of WASI's types of file. */
mode_t __file_kind(int type);
