/* The path_* calls.
 *
 * Each copies its path out of the guest's memory and finds its place: a host directory and a name to use
 * under it. Outside the sandbox that is the descriptor and the whole path, unless mounts.c knows better.
 * Inside, beneath.c opens the folder of the last component, and the host is never asked to follow a link.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "wasi/embedded.h"

/* The process's umask narrows these. */
enum { FILE_MODE = 0666, EXECUTABLE_MODE = 0777, DIRECTORY_MODE = 0777 };

/* A path as the guest passes it. */
struct guest_path {
    uint32_t directory;
    const char *text;
    uint32_t length;
    /* What the call needs of the directory. */
    uint64_t rights;
};

struct place {
    /* The embedded folder that stands for `directory`, or zero. */
    uint32_t node;
    int directory;
    bool owns_directory;
    /* Whether the host is to follow a symbolic link of that name. */
    bool follow;
    const char *name;
    char path[PATH_MAX];
};

static struct guest_path guest_path(uint32_t directory, uint32_t address, uint32_t length, uint64_t rights) {
    return (struct guest_path){directory, GUEST_ARRAY(char, address, length), length, rights};
}

/* `text` ends with a NUL, which no sequence can run past. */
static bool is_utf8(const unsigned char *text) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    while (*text) {
        uint32_t code = *text++;
        if (code < 0x80)
            continue;
        if (code < 0xc0 || code >= 0xf8)
            return false;
        int continuations = code < 0xe0 ? 1 : code < 0xf0 ? 2 : 3;
        code &= 0x3fu >> continuations;
        for (int i = 0; i < continuations; i++, text++) {
            if ((*text & 0xc0) != 0x80)
                return false;
            code = code << 6 | (*text & 0x3f);
        }
        if (code < smallest[continuations] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
            return false;
    }
    return true;
}

/* Outside the sandbox, any name that the user's files have is allowed. */
static wasi_error copy_text(char copy[PATH_MAX], struct guest_path path) {
    if (path.length >= PATH_MAX - 1)
        return WASI_ENAMETOOLONG;
    if (memchr(path.text, '\0', path.length))
        return WASI_EINVAL;
    memcpy(copy, path.text, path.length);
    copy[path.length] = '\0';
    if (__guest_view.sandboxed && !is_utf8((const unsigned char *)copy))
        return WASI_EILSEQ;
    return path.length > 0 ? WASI_OK : WASI_ENOENT;
}

/* The place of the whole path under its descriptor, not yet confined. */
static wasi_error start_place(struct place *place, struct guest_path path) {
    struct descriptor *descriptor;
    TRY(__use_descriptor(path.directory, path.rights, &descriptor));
    if (descriptor->inherited)
        return WASI_ENOTDIR;
    __wasm_need_stack();
    TRY(copy_text(place->path, path));
    const struct descriptor *folder = descriptor;
    TRY(__cross_mounts(&folder, place->path));
    place->node = folder->node;
    place->directory = folder->host;
    place->owns_directory = false;
    place->name = place->path;
    return WASI_OK;
}

/* As in `is_embedded`, the first test is of a constant. */
static bool lies_in_embedded(const struct place *place) {
    return __wasi_files[0] && place->node;
}

/* The calls that only look at an embedded file do not come here. */
static wasi_error finish_place(struct place *place, enum last_component last) {
    if (lies_in_embedded(place))
        return __embedded_refuse_change(place->node, place->path);
    place->follow = last == LAST_IS_FOLLOWED && !__guest_view.sandboxed;
    if (__guest_view.sandboxed) {
        int folder = __open_confined_parent(place->directory, place->path, last, &place->name);
        TRY(__host_outcome(folder));
        place->owns_directory = folder != place->directory;
        place->directory = folder;
    }
    return WASI_OK;
}

static wasi_error find_place(struct place *place, struct guest_path path, enum last_component last) {
    TRY(start_place(place, path));
    return finish_place(place, last);
}

/* Releases `place` and passes `error` on. */
static wasi_error leave(struct place *place, wasi_error error) {
    if (place->owns_directory)
        close(place->directory);
    return error;
}

static enum last_component lookup(uint32_t lookup_flags) {
    return lookup_flags & WASI_LOOKUP_FOLLOW ? LAST_IS_FOLLOWED : LAST_IS_FILE;
}

static int follow_flag(const struct place *place) {
    return place->follow ? 0 : AT_SYMLINK_NOFOLLOW;
}

/* Guests ask for nearly all rights whatever they open, so only these two tell the access mode. */
static int access_mode(uint64_t rights) {
    if (!(rights & WASI_RIGHT_WRITE))
        return O_RDONLY;
    return rights & WASI_RIGHT_READ ? O_RDWR : O_WRONLY;
}

static int host_open_flags(uint32_t flags) {
    int creation = flags & WASI_OPEN_EXCLUSIVE ? O_CREAT | O_EXCL : O_CREAT;
    return (flags & WASI_OPEN_CREATE ? creation : 0) | (flags & WASI_OPEN_TRUNCATE ? O_TRUNC : 0) |
           (flags & WASI_OPEN_DIRECTORY ? O_DIRECTORY : 0) | O_CLOEXEC | O_NOCTTY;
}

static uint64_t rights_to_open(uint32_t flags) {
    return WASI_RIGHT_OPEN | (flags & WASI_OPEN_CREATE ? WASI_RIGHT_CREATE_FILE : 0) |
           (flags & WASI_OPEN_TRUNCATE ? WASI_RIGHT_PATH_SET_SIZE : 0);
}

wasi_error __wasi_path_open(uint32_t directory, uint32_t lookup_flags, uint32_t address, uint32_t length,
                            uint32_t open_flags, uint64_t rights, uint64_t inherited_rights,
                            uint32_t descriptor_flags, uint32_t number_address) {
    (void)inherited_rights;
    struct guest_path path = guest_path(directory, address, length, rights_to_open(open_flags));
    uint32_t *number = GUEST(uint32_t, number_address);
    int mode = open_flags & BOOTLIFT_OPEN_EXECUTABLE ? EXECUTABLE_MODE : FILE_MODE;
    open_flags &= ~BOOTLIFT_OPEN_EXECUTABLE;
    if ((open_flags & ~WASI_OPEN_FLAGS) || (descriptor_flags & ~WASI_FD_FLAGS))
        return WASI_EINVAL;
    if ((open_flags & WASI_OPEN_DIRECTORY) && open_flags != WASI_OPEN_DIRECTORY)
        return WASI_EINVAL;
    struct place place;
    TRY(start_place(&place, path));
    uint64_t dropped = __descriptor(directory)->dropped_inherited_rights;
    if (rights & dropped & (WASI_RIGHT_READ | WASI_RIGHT_WRITE))
        return WASI_ENOTCAPABLE;
    struct descriptor opened = {.host = NO_HOST};
    opened.dropped_rights = opened.dropped_inherited_rights = dropped;
    if (lies_in_embedded(&place)) {
        TRY(__embedded_open(place.node, place.name, open_flags, rights & WASI_RIGHT_WRITE, &opened.node));
        return __descriptor_add(opened, number);
    }

    int flags = access_mode(rights) | host_open_flags(open_flags) | __host_descriptor_flags(descriptor_flags);
    if (!(lookup_flags & WASI_LOOKUP_FOLLOW))
        flags |= O_NOFOLLOW;
    opened.host = __guest_view.sandboxed ? __open_confined(place.directory, place.name, flags, mode)
                                         : openat(place.directory, place.name, flags, mode);
    TRY(__host_outcome(opened.host));
    return __descriptor_add(opened, number);
}

wasi_error __wasi_path_create_directory(uint32_t directory, uint32_t address, uint32_t length) {
    struct guest_path path = guest_path(directory, address, length, WASI_RIGHT_CREATE_DIRECTORY);
    while (path.length > 1 && path.text[path.length - 1] == '/')
        path.length--;
    struct place place;
    TRY(start_place(&place, path));
    uint32_t node;
    if (lies_in_embedded(&place) && __embedded_find(place.node, place.path, &node) == WASI_OK)
        return WASI_EEXIST;
    TRY(finish_place(&place, LAST_IS_ENTRY));
    return leave(&place, __host_outcome(mkdirat(place.directory, place.name, DIRECTORY_MODE)));
}

wasi_error __wasi_path_remove_directory(uint32_t directory, uint32_t address, uint32_t length) {
    struct place place;
    TRY(find_place(&place, guest_path(directory, address, length, WASI_RIGHT_REMOVE_DIRECTORY), LAST_IS_ENTRY));
    return leave(&place, __host_outcome(unlinkat(place.directory, place.name, AT_REMOVEDIR)));
}

wasi_error __wasi_path_unlink_file(uint32_t directory, uint32_t address, uint32_t length) {
    struct place place;
    TRY(find_place(&place, guest_path(directory, address, length, WASI_RIGHT_UNLINK), LAST_IS_ENTRY));
    wasi_error error = __host_outcome(unlinkat(place.directory, place.name, 0));
    /* POSIX lets a host say EPERM of a directory, but wasi-libc's `remove` goes on only after EISDIR. */
    struct stat file;
    if (error == WASI_EPERM && fstatat(place.directory, place.name, &file, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISDIR(file.st_mode))
        error = WASI_EISDIR;
    return leave(&place, error);
}

wasi_error __wasi_path_filestat_get(uint32_t directory, uint32_t lookup_flags, uint32_t address,
                                    uint32_t length, uint32_t status_address) {
    struct wasi_filestat *status = GUEST(struct wasi_filestat, status_address);
    struct place place;
    TRY(start_place(&place, guest_path(directory, address, length, WASI_RIGHT_PATH_STATUS)));
    if (lies_in_embedded(&place)) {
        uint32_t node;
        TRY(__embedded_find(place.node, place.path, &node));
        __embedded_status(node, status);
        return WASI_OK;
    }
    TRY(finish_place(&place, lookup(lookup_flags)));
    struct stat file;
    TRY(leave(&place, __host_outcome(fstatat(place.directory, place.name, &file, follow_flag(&place)))));
    __guest_file_status(status, &file);
    return WASI_OK;
}

wasi_error __wasi_path_filestat_set_times(uint32_t directory, uint32_t lookup_flags, uint32_t address,
                                          uint32_t length, uint64_t accessed, uint64_t modified,
                                          uint32_t flags) {
    struct guest_path path = guest_path(directory, address, length, WASI_RIGHT_PATH_SET_TIMES);
    struct timespec times[2];
    TRY(__host_file_times(times, accessed, modified, flags));
    struct place place;
    TRY(find_place(&place, path, lookup(lookup_flags)));
    return leave(&place, __host_outcome(utimensat(place.directory, place.name, times, follow_flag(&place))));
}

static wasi_error read_link(struct guest_path path, char target[PATH_MAX], size_t *length) {
    struct place place;
    TRY(start_place(&place, path));
    if (lies_in_embedded(&place)) {
        uint32_t node;
        TRY(__embedded_find(place.node, place.path, &node));
        return WASI_EINVAL;
    }
    TRY(finish_place(&place, LAST_IS_FILE));
    ssize_t result = readlinkat(place.directory, place.name, target, PATH_MAX);
    *length = (size_t)result;
    TRY(leave(&place, __host_outcome((int)result)));
    /* An absolute link would tell the guest where things are on the host. */
    return __guest_view.sandboxed && result > 0 && target[0] == '/' ? WASI_EPERM : WASI_OK;
}

static wasi_error answer_query(struct guest_path query, char answer[PATH_MAX], size_t *length) {
    TRY(copy_text(answer, query));
    if (strcmp(answer, "target") != 0 || !__guest_view.target)
        return WASI_ENOENT;
    *length = strlen(__guest_view.target);
    memcpy(answer, __guest_view.target, *length);
    return WASI_OK;
}

wasi_error __wasi_path_readlink(uint32_t directory, uint32_t address, uint32_t length,
                                uint32_t buffer_address, uint32_t capacity, uint32_t size_address) {
    struct guest_path path = guest_path(directory, address, length, WASI_RIGHT_READLINK);
    char *buffer = GUEST_ARRAY(char, buffer_address, capacity);
    uint32_t *size = GUEST(uint32_t, size_address);
    char target[PATH_MAX];
    size_t target_length;
    TRY(directory == BOOTLIFT_QUERY_DESCRIPTOR ? answer_query(path, target, &target_length)
                                               : read_link(path, target, &target_length));
    uint32_t used = target_length < capacity ? (uint32_t)target_length : capacity;
    memcpy(buffer, target, used);
    *size = used;
    return WASI_OK;
}

wasi_error __wasi_path_symlink(uint32_t target_address, uint32_t target_length, uint32_t directory,
                               uint32_t address, uint32_t length) {
    struct guest_path path = guest_path(directory, address, length, WASI_RIGHT_SYMLINK);
    char target[PATH_MAX];
    TRY(copy_text(target, guest_path(directory, target_address, target_length, 0)));
    if (__guest_view.sandboxed && target[0] == '/')
        return WASI_EPERM;
    struct place place;
    TRY(find_place(&place, path, LAST_IS_ENTRY));
    return leave(&place, __host_outcome(symlinkat(target, place.directory, place.name)));
}

/* Finds both places of a call on two paths, or neither. */
static wasi_error find_places(struct place *from, struct guest_path from_path, enum last_component from_last,
                              struct place *to, struct guest_path to_path) {
    TRY(find_place(from, from_path, from_last));
    wasi_error error = find_place(to, to_path, LAST_IS_ENTRY);
    return error == WASI_OK ? WASI_OK : leave(from, error);
}

wasi_error __wasi_path_link(uint32_t from_directory, uint32_t lookup_flags, uint32_t from_address,
                            uint32_t from_length, uint32_t to_directory, uint32_t to_address,
                            uint32_t to_length) {
    struct guest_path from_path = guest_path(from_directory, from_address, from_length, WASI_RIGHT_LINK_SOURCE);
    struct guest_path to_path = guest_path(to_directory, to_address, to_length, WASI_RIGHT_LINK_TARGET);
    struct place from, to;
    TRY(find_places(&from, from_path, lookup(lookup_flags), &to, to_path));
    int flags = from.follow ? AT_SYMLINK_FOLLOW : 0;
    int result = linkat(from.directory, from.name, to.directory, to.name, flags);
    return leave(&from, leave(&to, __host_outcome(result)));
}

wasi_error __wasi_path_rename(uint32_t from_directory, uint32_t from_address, uint32_t from_length,
                              uint32_t to_directory, uint32_t to_address, uint32_t to_length) {
    struct guest_path from_path =
        guest_path(from_directory, from_address, from_length, WASI_RIGHT_RENAME_SOURCE);
    struct guest_path to_path = guest_path(to_directory, to_address, to_length, WASI_RIGHT_RENAME_TARGET);
    struct place from, to;
    TRY(find_places(&from, from_path, LAST_IS_ENTRY, &to, to_path));
    int result = renameat(from.directory, from.name, to.directory, to.name);
    return leave(&from, leave(&to, __host_outcome(result)));
}
