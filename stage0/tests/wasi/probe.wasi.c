/* Reads one command a line, makes the WASI calls for it, and prints "COMMAND => OUTCOME".
 *
 * A path goes through wasi-libc's lookup of preopens, but for `N:PATH`, which is passed unchanged under
 * descriptor N, or without N under 3.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wasi/api.h>
#include <wasi/libc-find-relpath.h>

enum { FOLLOW = __WASI_LOOKUPFLAGS_SYMLINK_FOLLOW, QUERY_DESCRIPTOR = 0x626c6674, OPEN_EXECUTABLE = 0x8000 };
enum { WORD_BYTES = 8192 };
enum { READ = __WASI_RIGHTS_FD_READ, WRITE = __WASI_RIGHTS_FD_WRITE };

#define TRY(call)                                                                                            \
    do {                                                                                                     \
        int error = (call);                                                                                  \
        if (error)                                                                                           \
            return error;                                                                                    \
    } while (0)
#define IS(name) (strcmp(verb, name) == 0)
#define ANSWER(...) (sprintf(answer + strlen(answer), __VA_ARGS__), 0)

struct path {
    int directory;
    const char *text;
};

static char answer[4096];

static struct path look_up(const char *word) {
    size_t digits = strspn(word, "0123456789");
    struct path path = {digits ? atoi(word) : 3, word + digits + 1};
    const char *prefix;
    if (word[digits] != ':')
        path.directory = __wasilibc_find_abspath(word, &prefix, &path.text);
    return path;
}

static int write_text(int file, const char *text) {
    __wasi_size_t size;
    return __wasi_fd_write(file, &(__wasi_ciovec_t){(const uint8_t *)text, strlen(text)}, 1, &size);
}

static int read_text(int file) {
    __wasi_size_t size;
    return __wasi_fd_read(file, &(__wasi_iovec_t){(uint8_t *)answer, 100}, 1, &size);
}

static int open_file(struct path path, int flags, int rights, int *file) {
    return __wasi_path_open(path.directory, FOLLOW, path.text, flags, rights, 0, 0, file);
}

static int describe_status(__wasi_filestat_t status) {
    if (status.filetype == __WASI_FILETYPE_REGULAR_FILE)
        return ANSWER("%llu bytes", status.size);
    return ANSWER(status.filetype == __WASI_FILETYPE_DIRECTORY ? "directory" : "link");
}

static int describe(struct path path, int lookup) {
    __wasi_filestat_t status;
    TRY(__wasi_path_filestat_get(path.directory, lookup, path.text, &status));
    return describe_status(status);
}

/* Opens, describes and closes. The letters are for follow, create, exclusive, truncate, directory and write. */
static int visit(struct path path, const char *letters) {
#define IF(letter, flag) (strchr(letters, letter) ? flag : 0)
    int flags = IF('c', __WASI_OFLAGS_CREAT) | IF('x', __WASI_OFLAGS_EXCL) | IF('t', __WASI_OFLAGS_TRUNC) |
                IF('d', __WASI_OFLAGS_DIRECTORY);
    int file;
    __wasi_filestat_t status;
    TRY(__wasi_path_open(path.directory, IF('f', FOLLOW), path.text, flags, READ | IF('w', WRITE), 0, 0, &file));
    TRY(__wasi_fd_filestat_get(file, &status));
    return describe_status(status) | __wasi_fd_close(file);
}

static int path_command(const char *verb, const char *first, const char *second) {
    struct path a = look_up(first), b = look_up(second);
    __wasi_size_t size;
    int file;
    if (IS("read")) {
        TRY(open_file(a, 0, READ, &file));
        return read_text(file) | __wasi_fd_close(file);
    }
    if (IS("write") || IS("write-executable")) {
        int flags = __WASI_OFLAGS_CREAT | __WASI_OFLAGS_TRUNC | (IS("write") ? 0 : OPEN_EXECUTABLE);
        TRY(open_file(a, flags, WRITE, &file));
        return write_text(file, second) | __wasi_fd_close(file);
    }
    if (IS("open")) {
        TRY(open_file(a, 0, (strchr(second, 'r') ? READ : 0) | (strchr(second, 'w') ? WRITE : 0), &file));
        return ANSWER("%d", file);
    }
    if (IS("visit"))
        return visit(a, second);
    if (IS("stat") || IS("lstat"))
        return describe(a, IS("stat") ? FOLLOW : 0);
    if (IS("touch") || IS("ltouch"))
        return __wasi_path_filestat_set_times(a.directory, IS("touch") ? FOLLOW : 0, a.text, 0, 1000000000,
                                              __WASI_FSTFLAGS_MTIM);
    if (IS("mkdir"))
        return __wasi_path_create_directory(a.directory, a.text);
    if (IS("rmdir"))
        return __wasi_path_remove_directory(a.directory, a.text);
    if (IS("unlink"))
        return __wasi_path_unlink_file(a.directory, a.text);
    if (IS("readlink"))
        return __wasi_path_readlink(a.directory, a.text, (uint8_t *)answer, 100, &size);
    if (IS("symlink"))
        return __wasi_path_symlink(first, b.directory, b.text);
    if (IS("link") || IS("link-followed"))
        return __wasi_path_link(a.directory, IS("link") ? 0 : FOLLOW, a.text, b.directory, b.text);
    if (IS("rename"))
        return __wasi_path_rename(a.directory, a.text, b.directory, b.text);
    abort();
}

static int describe_descriptor(int file) {
    __wasi_fdstat_t status;
    TRY(__wasi_fd_fdstat_get(file, &status));
    return ANSWER("type %d flags %d %s%s", status.fs_filetype, status.fs_flags,
                  status.fs_rights_base & READ ? "r" : "-", status.fs_rights_base & WRITE ? "w" : "-");
}

/* Whether a listing's `..` has the inode of its `.`, and so tells nothing of the folder above. */
static int describe_parent(int folder) {
    uint8_t bytes[256];
    __wasi_dirent_t self, parent;
    __wasi_size_t size;
    TRY(__wasi_fd_readdir(folder, bytes, sizeof bytes, 0, &size));
    memcpy(&self, bytes, sizeof self);
    memcpy(&parent, bytes + sizeof self + self.d_namlen, sizeof parent);
    return ANSWER(self.d_ino == parent.d_ino ? "itself" : "another");
}

static int change_rights(const char *verb, int file, __wasi_rights_t right) {
    __wasi_fdstat_t status;
    TRY(__wasi_fd_fdstat_get(file, &status));
    __wasi_rights_t own = status.fs_rights_base, inherited = status.fs_rights_inheriting;
    if (IS("fd-disinherit"))
        return __wasi_fd_fdstat_set_rights(file, own, inherited & ~right);
    return __wasi_fd_fdstat_set_rights(file, IS("fd-drop") ? own & ~right : own | right, inherited);
}

static int descriptor_command(const char *verb, int file, const char *word) {
    __wasi_filesize_t position;
    __wasi_size_t size;
    if (IS("fd-read"))
        return read_text(file);
    if (IS("fd-write"))
        return write_text(file, word);
    if (IS("fd-read-at")) {
        __wasi_iovec_t pieces[] = {{(uint8_t *)answer, 1}, {NULL, 0}, {(uint8_t *)answer + 1, 100}};
        return __wasi_fd_pread(file, pieces, 3, atoi(word), &size);
    }
    if (IS("fd-write-at"))
        return __wasi_fd_pwrite(file, &(__wasi_ciovec_t){(const uint8_t *)"@", 1}, 1, atoi(word), &size);
    if (IS("fd-skip")) {
        TRY(__wasi_fd_seek(file, atoi(word), __WASI_WHENCE_CUR, &position));
        return ANSWER("%llu", position);
    }
    if (IS("fd-truncate"))
        return __wasi_fd_filestat_set_size(file, atoi(word));
    if (IS("fd-status"))
        return describe_descriptor(file);
    if (IS("fd-flags"))
        return __wasi_fd_fdstat_set_flags(file, atoi(word));
    if (IS("fd-touch"))
        return __wasi_fd_filestat_set_times(file, 0, 1000000000, __WASI_FSTFLAGS_MTIM);
    if (IS("fd-parent"))
        return describe_parent(file);
    if (IS("fd-renumber"))
        return __wasi_fd_renumber(file, atoi(word));
    if (IS("fd-shutdown"))
        return __wasi_sock_shutdown(file, __WASI_SDFLAGS_RD);
    if (IS("fd-drop") || IS("fd-disinherit") || IS("fd-regain"))
        return change_rights(verb, file, 1ull << atoi(word));
    if (IS("fd-close"))
        return __wasi_fd_close(file);
    abort();
}

static int list_preopens(void) {
    __wasi_prestat_t status;
    for (int directory = 3; __wasi_fd_prestat_get(directory, &status) == 0; directory++) {
        char name[256] = "";
        TRY(__wasi_fd_prestat_dir_name(directory, (uint8_t *)name, status.u.dir.pr_name_len));
        (void)ANSWER("[%s]", name);
    }
    return 0;
}

static int list_strings(char **strings) {
    for (; *strings; strings++)
        (void)ANSWER("[%s]", *strings);
    return 0;
}

static int run(char **arguments, const char *verb, const char *first, const char *second) {
    extern char **environ;
    __wasi_size_t size;
    if (IS("preopens"))
        return list_preopens();
    if (IS("arguments"))
        return list_strings(arguments + 1);
    if (IS("environment"))
        return list_strings(environ);
    if (IS("variable"))
        return ANSWER("%s", getenv(first) ? getenv(first) : "unset");
    if (IS("query"))
        return __wasi_path_readlink(QUERY_DESCRIPTOR, first, (uint8_t *)answer, 100, &size);
    if (IS("exit"))
        exit(atoi(first));
    if (strncmp(verb, "fd-", 3) == 0)
        return descriptor_command(verb, atoi(first), second);
    return path_command(verb, first, second);
}

static const char *error_name(int error) {
#define NAMED(name) [__WASI_ERRNO_##name] = #name
    static const char *const names[__WASI_ERRNO_NOTCAPABLE + 1] = {
        NAMED(BADF), NAMED(EXIST), NAMED(ILSEQ),  NAMED(INVAL),  NAMED(ISDIR),
        NAMED(LOOP), NAMED(NOENT), NAMED(NOTDIR), NAMED(NOTSUP), NAMED(PERM),
        NAMED(ROFS), NAMED(BUSY),  NAMED(NOTEMPTY), NAMED(NAMETOOLONG),
        NAMED(NOTSOCK), NAMED(NOTCAPABLE),
    };
    return names[error] ? names[error] : strerror(error);
}

int main(int argc, char **argv) {
    static char line[2 * WORD_BYTES];
    while (fgets(line, sizeof line, stdin)) {
        char verb[32] = "", first[WORD_BYTES] = "", second[WORD_BYTES] = "";
        sscanf(line, "%31s %8191s %8191s", verb, first, second);
        memset(answer, 0, sizeof answer);
        int error = run(argv, verb, first, second);
        line[strcspn(line, "\n")] = '\0';
        printf("%s => %s\n", line, error ? error_name(error) : *answer ? answer : "ok");
        fflush(stdout);
    }
    return 0;
}
