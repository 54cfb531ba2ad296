/* What the files of the WASI runtime share.
 *
 * The import `wasi_snapshot_preview1.NAME` is the function `__wasi_NAME`. Each call checks all its guest
 * pointers before it has any effect. Nothing here uses stdio, so that lifted executables stay small.
 *
 * A full stack is a trap, which a module's host survives. So a call that allocates, frees or opens something
 * calls `__wasm_need_stack` first.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

#include "wasi/abi.h"
#include "wasm/module.h"

/* Returns from the calling function with the error of `call`, if there is one. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        wasi_error failure = (call);                                                                         \
        if (failure != WASI_OK)                                                                              \
            return failure;                                                                                  \
    } while (0)

/* main.c: the module's memory. A range that is outside it or misaligned traps. */

void *__guest_range(uint32_t address, uint64_t size, uint32_t alignment);

#define GUEST_ARRAY(type, address, count)                                                                    \
    ((type *)__guest_range(address, (uint64_t)(count) * sizeof(type), _Alignof(type)))
#define GUEST(type, address) GUEST_ARRAY(type, address, 1)

/* errors.c */

/* The WASI number for the current `errno`. */
wasi_error __host_error(void);
/* The outcome of a POSIX call that fails with a negative result. */
wasi_error __host_outcome(int result);
/* Prints "error: WHAT SUBJECT: <errno's text>" and exits: for a program that cannot be started. */
_Noreturn void __fail_to_start(const char *what, const char *subject);

/* grants.c */

struct guest_view {
    /* Both lists end with a null pointer. */
    char **arguments;
    char **environment;
    const char *target;
    bool sandboxed;
    /* The module is not the whole program, so the standard streams are not its own to close. */
    bool has_host;
};

extern struct guest_view __guest_view;

/* The target that the program runs on, as --target spells it, or null. */
const char *__running_target(void);

/* Fills `__guest_view` and the descriptor table from `__wasi_grants`. */
void __apply_grants(char **arguments);
/* These two end a program that cannot start without their answer. */
void *__allocate_at_start(size_t size);
const char *__starting_folder(void);

/* descriptors.c */

/* A directory's entries, already in the form that fd_readdir hands out. */
struct listing {
    char *bytes;
    size_t size, capacity;
    uint64_t count;
    /* Where the last call began, so that reading on takes no search from the start. */
    uint64_t cursor_cookie;
    size_t cursor_offset;
};

struct descriptor {
    bool open;
    /* Standard input, output or error: shared with the parent process, and never a way to other files. */
    bool inherited;
    /* Only `__is_folder` knows for sure. */
    enum { KIND_UNKNOWN, KIND_FOLDER, KIND_OTHER } kind;
    int host;
    uint64_t dropped_rights, dropped_inherited_rights;
    /* For what is embedded, which has no `host`: its number and how far it has been read. Else zero. */
    uint32_t node;
    uint64_t position;
    /* Null unless the descriptor is a preopened directory. */
    const char *preopen_name;
    /* Of a preopened directory among the host's files: its absolute path, as `__follow_text` writes it. */
    const char *path;
    struct listing listing;
};

enum { NO_HOST = -1 };

/* Null unless `number` is open. The pointer lasts until the next `__descriptor_add`. */
struct descriptor *__descriptor(uint32_t number);
/* The same, for a call that needs `rights`. */
wasi_error __use_descriptor(uint32_t number, uint64_t rights, struct descriptor **descriptor);
bool __is_folder(struct descriptor *descriptor);
/* Gives `descriptor` the lowest free number, or closes its host descriptor and fails. */
wasi_error __descriptor_add(struct descriptor descriptor, uint32_t *number);
/* The host's open flags for WASI's descriptor flags. */
int __host_descriptor_flags(uint32_t flags);

/* status.c */

uint8_t __guest_file_type(mode_t mode);
void __guest_file_status(struct wasi_filestat *guest, const struct stat *host);
/* The access and modification times of a set_times call, as `utimensat` takes them. */
wasi_error __host_file_times(struct timespec times[2], uint64_t accessed, uint64_t modified, uint32_t flags);

/* clocks.c */

uint64_t __guest_time(struct timespec time);
struct timespec __host_time(uint64_t nanoseconds);
wasi_error __read_clock(uint32_t clock, uint64_t *now);

/* mounts.c */

/* Changes `folder` to where `path` leads from it if no name is a link. The root is written as nothing, and any
 * other folder like `/a/b`. There must be room for both texts and a slash. */
void __follow_text(char *folder, const char *path);
/* Makes `folder` appear at its `path`. */
void __add_mount(struct descriptor folder);
/* If `path` leads from `folder` into or out of a mount, changes both to suit. */
wasi_error __cross_mounts(const struct descriptor **folder, char path[PATH_MAX]);
/* `path` is as `__follow_text` writes it. */
bool __lies_in_mount(const char *path);

/* beneath.c: paths inside the sandbox. Both functions fail with -1 and `errno`; an escape is EPERM. */

/* `openat` that never leaves `directory`. */
int __open_confined(int directory, const char *path, int flags, int mode);

enum last_component {
    /* The directory entry itself, to be created, removed or renamed. */
    LAST_IS_ENTRY,
    /* The file of that name; a symbolic link is followed only by a trailing slash. */
    LAST_IS_FILE,
    /* The file of that name, after following symbolic links. */
    LAST_IS_FOLLOWED,
};

/* Opens the folder that holds the last component of `path` and points `name` at that component. The result
 * may be `directory` itself. Using `name` under it, without following links, stays inside `directory`. */
int __open_confined_parent(int directory, char path[PATH_MAX], enum last_component last, const char **name);
