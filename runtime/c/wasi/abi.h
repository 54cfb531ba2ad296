/* The constants and record layouts of WASI preview 1, as a module sees them in its memory.
 *
 * Every target is little-endian and aligns these fields naturally, so the records are plain structs.
 */
#pragma once

#include <stdint.h>

/* What every call returns: WASI_OK or an error number. errors.c maps the host's numbers to all others. */
typedef uint32_t wasi_error;

enum {
    WASI_OK = 0,
    WASI_EBADF = 8,
    WASI_EEXIST = 20,
    WASI_EILSEQ = 25,
    WASI_EINVAL = 28,
    WASI_EIO = 29,
    WASI_EISDIR = 31,
    WASI_ENAMETOOLONG = 37,
    WASI_ENOENT = 44,
    WASI_ENOMEM = 48,
    WASI_ENOTDIR = 54,
    WASI_ENOTSOCK = 57,
    WASI_ENOTSUP = 58,
    WASI_EPERM = 63,
    WASI_EROFS = 69,
    WASI_ENOTCAPABLE = 76,
};

enum {
    WASI_TYPE_UNKNOWN,
    WASI_TYPE_BLOCK_DEVICE,
    WASI_TYPE_CHARACTER_DEVICE,
    WASI_TYPE_DIRECTORY,
    WASI_TYPE_REGULAR_FILE,
    WASI_TYPE_DATAGRAM_SOCKET,
    WASI_TYPE_STREAM_SOCKET,
    WASI_TYPE_SYMBOLIC_LINK,
};

enum {
    WASI_RIGHT_DATASYNC = 1 << 0,
    WASI_RIGHT_READ = 1 << 1,
    WASI_RIGHT_SEEK = 1 << 2,
    WASI_RIGHT_SET_FLAGS = 1 << 3,
    WASI_RIGHT_SYNC = 1 << 4,
    WASI_RIGHT_TELL = 1 << 5,
    WASI_RIGHT_WRITE = 1 << 6,
    WASI_RIGHT_ADVISE = 1 << 7,
    WASI_RIGHT_ALLOCATE = 1 << 8,
    WASI_RIGHT_CREATE_DIRECTORY = 1 << 9,
    WASI_RIGHT_CREATE_FILE = 1 << 10,
    WASI_RIGHT_LINK_SOURCE = 1 << 11,
    WASI_RIGHT_LINK_TARGET = 1 << 12,
    WASI_RIGHT_OPEN = 1 << 13,
    WASI_RIGHT_READDIR = 1 << 14,
    WASI_RIGHT_READLINK = 1 << 15,
    WASI_RIGHT_RENAME_SOURCE = 1 << 16,
    WASI_RIGHT_RENAME_TARGET = 1 << 17,
    WASI_RIGHT_PATH_STATUS = 1 << 18,
    WASI_RIGHT_PATH_SET_SIZE = 1 << 19,
    WASI_RIGHT_PATH_SET_TIMES = 1 << 20,
    WASI_RIGHT_STATUS = 1 << 21,
    WASI_RIGHT_SET_SIZE = 1 << 22,
    WASI_RIGHT_SET_TIMES = 1 << 23,
    WASI_RIGHT_SYMLINK = 1 << 24,
    WASI_RIGHT_REMOVE_DIRECTORY = 1 << 25,
    WASI_RIGHT_UNLINK = 1 << 26,
    WASI_RIGHT_POLL = 1 << 27,
    /* fd_readdir and the fourteen path_* rights. */
    WASI_RIGHTS_OF_PATHS = 0xfff << 9 | 7 << 24,
    /* Everything but the two rights of sockets. */
    WASI_RIGHTS_ALL = (1 << 28) - 1,
};

enum {
    WASI_FD_APPEND = 1,
    WASI_FD_DSYNC = 2,
    WASI_FD_NONBLOCK = 4,
    WASI_FD_RSYNC = 8,
    WASI_FD_SYNC = 16,
    WASI_FD_FLAGS = 31,
};

enum {
    WASI_OPEN_CREATE = 1,
    WASI_OPEN_DIRECTORY = 2,
    WASI_OPEN_EXCLUSIVE = 4,
    WASI_OPEN_TRUNCATE = 8,
    WASI_OPEN_FLAGS = 15,
};

enum { WASI_LOOKUP_FOLLOW = 1 };
enum { WASI_SEEK_SET, WASI_SEEK_CURRENT, WASI_SEEK_END };
enum { WASI_LAST_ADVICE = 5 };
enum { WASI_SET_ACCESS = 1, WASI_SET_ACCESS_NOW = 2, WASI_SET_MODIFY = 4, WASI_SET_MODIFY_NOW = 8 };
enum { WASI_CLOCK_REAL, WASI_CLOCK_MONOTONIC, WASI_CLOCK_PROCESS, WASI_CLOCK_THREAD };
enum { WASI_EVENT_CLOCK, WASI_EVENT_READ, WASI_EVENT_WRITE };
enum { WASI_TIMEOUT_ABSOLUTE = 1 };
enum { WASI_EVENT_HANGUP = 1 };
enum { WASI_PREOPEN_DIRECTORY = 0 };

/* bootlift's two additions (docs/wasi.md). Both are values that preview 1 otherwise refuses. */
enum {
    /* path_readlink of "target" under this descriptor gives the target that the program runs on. */
    BOOTLIFT_QUERY_DESCRIPTOR = 0x626c6674,
    /* A file that path_open creates with this flag has its run bit. */
    BOOTLIFT_OPEN_EXECUTABLE = 0x8000,
};

#define NANOSECONDS_PER_SECOND 1000000000

struct wasi_iovec {
    uint32_t buffer;
    uint32_t length;
};

struct wasi_fdstat {
    uint8_t type;
    uint16_t flags;
    uint64_t rights;
    uint64_t inherited_rights;
};

struct wasi_filestat {
    uint64_t device;
    uint64_t inode;
    uint8_t type;
    uint64_t links;
    uint64_t size;
    uint64_t accessed;
    uint64_t modified;
    uint64_t changed;
};

struct wasi_prestat {
    uint8_t kind;
    uint32_t name_length;
};

struct wasi_dirent {
    uint64_t next_cookie;
    uint64_t inode;
    uint32_t name_length;
    uint8_t type;
};

struct wasi_subscription {
    uint64_t userdata;
    uint8_t type;
    _Alignas(8) uint32_t clock_or_descriptor;
    uint64_t timeout;
    uint64_t precision;
    uint16_t flags;
};

struct wasi_event {
    uint64_t userdata;
    uint16_t error;
    uint8_t type;
    uint64_t bytes;
    uint16_t flags;
};

_Static_assert(sizeof(struct wasi_fdstat) == 24 && sizeof(struct wasi_filestat) == 64, "status layouts");
_Static_assert(sizeof(struct wasi_dirent) == 24, "directory entry layout");
_Static_assert(sizeof(struct wasi_subscription) == 48 && sizeof(struct wasi_event) == 32, "poll layouts");
