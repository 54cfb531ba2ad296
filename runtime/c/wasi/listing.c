/* fd_readdir.
 *
 * Cookie 0 reads the whole directory into a listing that stays with the descriptor, and other cookies are
 * positions in it. So a guest that deletes as it lists still meets every entry once, in linear time.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wasi/embedded.h"

static wasi_error append(struct listing *listing, const char *name, uint64_t inode, uint8_t type) {
    struct wasi_dirent header;
    memset(&header, 0, sizeof header);
    header.next_cookie = listing->count + 1;
    header.inode = inode;
    header.name_length = strlen(name);
    header.type = type;

    size_t size = listing->size + sizeof header + header.name_length;
    if (size > listing->capacity) {
        char *grown = realloc(listing->bytes, 2 * size);
        if (!grown)
            return WASI_ENOMEM;
        listing->bytes = grown;
        listing->capacity = 2 * size;
    }
    memcpy(listing->bytes + listing->size, &header, sizeof header);
    memcpy(listing->bytes + listing->size + sizeof header, name, header.name_length);
    listing->size = size;
    listing->count++;
    return WASI_OK;
}

static uint8_t entry_type(int directory, const struct dirent *entry) {
    if (entry->d_type == DT_REG)
        return WASI_TYPE_REGULAR_FILE;
    if (entry->d_type == DT_DIR)
        return WASI_TYPE_DIRECTORY;
    /* The other types are rare, and some file systems do not tell the type at all. */
    struct stat file;
    bool known = fstatat(directory, entry->d_name, &file, AT_SYMLINK_NOFOLLOW) == 0;
    return known ? __guest_file_type(file.st_mode) : WASI_TYPE_UNKNOWN;
}

static wasi_error append_dots(struct listing *listing, int directory) {
    struct stat self, parent;
    TRY(__host_outcome(fstat(directory, &self)));
    /* In the sandbox every directory is a root, and so its own parent. */
    if (__guest_view.sandboxed || fstatat(directory, "..", &parent, 0) < 0)
        parent = self;
    TRY(append(listing, ".", self.st_ino, WASI_TYPE_DIRECTORY));
    return append(listing, "..", parent.st_ino, WASI_TYPE_DIRECTORY);
}

static wasi_error append_entries(struct listing *listing, DIR *stream, int directory) {
    TRY(append_dots(listing, directory));
    for (;;) {
        errno = 0;
        struct dirent *entry = readdir(stream);
        if (!entry)
            return errno ? __host_error() : WASI_OK;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            TRY(append(listing, entry->d_name, entry->d_ino, entry_type(directory, entry)));
    }
}

static wasi_error append_host_entries(struct listing *listing, int host) {
    int directory = openat(host, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    TRY(__host_outcome(directory));
    DIR *stream = fdopendir(directory);
    wasi_error error = stream ? append_entries(listing, stream, directory) : __host_error();
    if (stream)
        closedir(stream);
    else
        close(directory);
    return error;
}

static wasi_error append_embedded_entries(struct listing *listing, uint32_t number) {
    struct embedded_node folder = __embedded_node(number);
    if (!folder.is_folder)
        return WASI_ENOTDIR;
    TRY(append(listing, ".", number, WASI_TYPE_DIRECTORY));
    TRY(append(listing, "..", number, WASI_TYPE_DIRECTORY));
    for (uint32_t entry = folder.start; entry < folder.start + folder.length; entry++) {
        struct embedded_node node = __embedded_node(entry);
        uint8_t type = node.is_folder ? WASI_TYPE_DIRECTORY : WASI_TYPE_REGULAR_FILE;
        TRY(append(listing, __wasi_files + node.name, entry, type));
    }
    return WASI_OK;
}

static wasi_error refresh(struct descriptor *descriptor) {
    __wasm_need_stack();
    struct listing *listing = &descriptor->listing;
    *listing = (struct listing){.bytes = listing->bytes, .capacity = listing->capacity};
    wasi_error error = is_embedded(descriptor) ? append_embedded_entries(listing, descriptor->node)
                                               : append_host_entries(listing, descriptor->host);
    if (error != WASI_OK)
        listing->size = listing->count = 0;
    return error;
}

static size_t seek(struct listing *listing, uint64_t cookie) {
    if (cookie < listing->cursor_cookie)
        listing->cursor_cookie = listing->cursor_offset = 0;
    while (listing->cursor_cookie < cookie && listing->cursor_cookie < listing->count) {
        struct wasi_dirent header;
        memcpy(&header, listing->bytes + listing->cursor_offset, sizeof header);
        listing->cursor_offset += sizeof header + header.name_length;
        listing->cursor_cookie++;
    }
    return listing->cursor_offset;
}

wasi_error __wasi_fd_readdir(uint32_t number, uint32_t buffer_address, uint32_t capacity, uint64_t cookie,
                             uint32_t size_address) {
    char *buffer = GUEST_ARRAY(char, buffer_address, capacity);
    uint32_t *size = GUEST(uint32_t, size_address);
    struct descriptor *descriptor;
    TRY(__use_descriptor(number, WASI_RIGHT_READDIR, &descriptor));
    if (descriptor->inherited)
        return WASI_EBADF;
    struct listing *listing = &descriptor->listing;
    if (cookie == 0 || listing->count == 0)
        TRY(refresh(descriptor));

    /* The last entry is cut wherever the buffer ends: guests take a short result for the end. */
    size_t offset = seek(listing, cookie), rest = listing->size - offset;
    uint32_t used = rest < capacity ? (uint32_t)rest : capacity;
    memcpy(buffer, listing->bytes + offset, used);
    *size = used;
    return WASI_OK;
}
