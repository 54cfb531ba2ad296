/* Builds what the module sees at its start from `__wasi_grants`: descriptors, preopens and environment. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wasi/embedded.h"
#include "wasi/grants.h"

extern char **environ;

struct guest_view __guest_view;

static const char *after_string(const char *text) {
    return text + strlen(text) + 1;
}

/* The first string of the first record with this tag from `record` on, or null. */
static const char *find_grant(const char *record, enum grant_tag tag) {
    while (*record != GRANT_END) {
        if (*record == (char)tag)
            return record + 1;
        record = *record == GRANT_DIRECTORY ? after_string(after_string(record)) : after_string(record);
    }
    return NULL;
}

static const char *first_grant(enum grant_tag tag) {
    return find_grant(__wasi_grants + HEADER_BYTES, tag);
}

static inline const char *first_directory(void) {
    return __wasi_grants[HEADER_DIRECTORY] == GRANT_DIRECTORY ? first_grant(GRANT_DIRECTORY) : NULL;
}

static const char *next_directory(const char *host) {
    return find_grant(after_string(after_string(host)), GRANT_DIRECTORY);
}

static const char *next_variable(const char *variable) {
    return find_grant(after_string(variable), GRANT_VARIABLE);
}

void *__allocate_at_start(size_t size) {
    void *block = malloc(size);
    if (!block)
        __fail_to_start("cannot set up", "the program");
    return block;
}

static char *concatenate(const char *left, const char *right) {
    size_t left_length = strlen(left), right_size = strlen(right) + 1;
    char *both = __allocate_at_start(left_length + right_size);
    memcpy(both, left, left_length);
    memcpy(both + left_length, right, right_size);
    return both;
}

static void add_descriptor(struct descriptor descriptor) {
    uint32_t number;
    if (__descriptor_add(descriptor, &number) != WASI_OK)
        __fail_to_start("cannot set up", "the program");
}

static void add_standard_streams(void) {
    for (int host = STDIN_FILENO; host <= STDERR_FILENO; host++) {
        /* If the parent left one closed, the next file opened would take its place and its output. */
        if (fcntl(host, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            __fail_to_start("cannot open", "/dev/null");
        add_descriptor((struct descriptor){.host = host, .inherited = true});
    }
}

/* `host_path` is the first string of its grant, unless it is the root. */
static struct descriptor open_folder(const char *host_path) {
    if (__wasi_files[0] && !*host_path)
        return __embedded_folder(after_string(host_path));
    int host = open(host_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (host < 0)
        __fail_to_start("cannot open directory", host_path);
    return (struct descriptor){.host = host};
}

static void preopen(struct descriptor folder, const char *name, const char *path) {
    folder.kind = KIND_FOLDER;
    folder.preopen_name = name;
    folder.path = path;
    add_descriptor(folder);
}

const char *__starting_folder(void) {
    static char name[PATH_MAX];
    if (!*name && !getcwd(name, sizeof name))
        __fail_to_start("cannot find", "the working folder");
    return name;
}

/* Where `path` leads from the absolute path `start`, as `__follow_text` writes it. */
static char *destination(const char *start, const char *path) {
    char *folder = __allocate_at_start(strlen(start) + strlen(path) + sizeof "//");
    __follow_text(folder, start);
    __follow_text(folder, path);
    return folder;
}

/* Whether a guest name is the root, which wasi-libc calls both `.` and `/`. */
static bool names_root(const char *name) {
    for (; *name; name++) {
        if (*name != '/' && (*name != '.' || name[1] == '.'))
            return false;
    }
    return true;
}

/* The host folder granted as the guest's root, or null. */
static const char *granted_root(void) {
    const char *root = NULL;
    for (const char *host = first_directory(); host; host = next_directory(host)) {
        if (names_root(after_string(host)))
            root = host;
    }
    return root;
}

/* Gives the module only the granted folders. The root comes first, since Go and Zig take descriptor 3 for their
 * working folder. Returns the PWD that the module needs, or null to leave that variable alone. */
const char *__preopen_grants(void) {
    bool honours_pwd = first_grant(GRANT_HONOURS_PWD) != NULL;
    const char *root = granted_root(), *first = first_directory();
    if (root)
        preopen(open_folder(root), "/", NULL);
    for (const char *host = first; host; host = next_directory(host)) {
        const char *guest = after_string(host);
        /* A module that honours PWD looks only absolute paths up. */
        if (!names_root(guest))
            preopen(open_folder(host), honours_pwd ? destination("/", guest) : guest, NULL);
    }
    /* After `--dir data`, the path `data/x` must not be looked up from inside that folder. */
    bool starts_in_first = !root && first && *after_string(first) != '/';
    return honours_pwd && (!__guest_view.sandboxed || starts_in_first) ? "/" : NULL;
}

/* Whether a grant puts a folder where the host does not have it. */
static bool needs_mount(const char *host) {
    return strcmp(host, after_string(host)) != 0;
}

static bool has_mounts(void) {
    const char *host = first_directory();
    while (host && !needs_mount(host))
        host = next_directory(host);
    return host != NULL;
}

static void preopen_working_folder(void) {
    int host = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* A program may be started in a folder that it cannot list. Paths from there still work. */
    struct descriptor folder = {.host = host < 0 ? AT_FDCWD : host};
    preopen(folder, ".", has_mounts() ? destination(__starting_folder(), "") : NULL);
}

/* A module is told the name only if it would match paths against it rightly: Go takes `/tmp` for a prefix of
 * `/tmpfile`, and wasi-libc `/tmp` for `tmp`. The mount serves all the same. */
static void preopen_beside_host(const char *host, enum path_style style) {
    const char *guest = after_string(host);
    const char *path = destination(*guest == '/' ? "/" : __starting_folder(), guest);
    if (needs_mount(host)) {
        /* It has a descriptor of its own, which the module cannot close. */
        struct descriptor folder = open_folder(host);
        folder.path = path;
        __add_mount(folder);
    }
    bool is_told = style == PATHS_UNTOUCHED || style == PATHS_SPLIT;
    preopen(open_folder(host), is_told ? path : NULL, path);
}

static void preopen_all_beside_host(enum path_style style) {
    for (const char *host = first_directory(); host; host = next_directory(host)) {
        if (!names_root(after_string(host)))
            preopen_beside_host(host, style);
    }
}

/* For a module that makes every path absolute. A user may be in a folder without the right to get there. */
static void keep_working_folder_reachable(void) {
    struct stat folder;
    if (stat(__starting_folder(), &folder) < 0)
        __add_mount((struct descriptor){.host = AT_FDCWD, .path = __starting_folder()});
}

/* Gives the module the host's files, and returns its PWD like `__preopen_grants`. */
static const char *preopen_host(void (*add_grants)(enum path_style)) {
    enum path_style style = __wasi_grants[HEADER_PATHS];
    if (style == PATHS_PWD || style == PATHS_SPLIT)
        keep_working_folder_reachable();
    if (style == PATHS_PWD)
        preopen(open_folder("/"), "/", "");
    else
        preopen_working_folder();
    if (add_grants)
        add_grants(style);
    /* Where wasi-libc takes `.` and `/` for the same, it prefers the later. */
    if (style == PATHS_SPLIT)
        preopen(open_folder("/"), "/", "");
    return style == PATHS_PWD ? __starting_folder() : NULL;
}

const char *__preopen_host(void) {
    return preopen_host(NULL);
}

const char *__preopen_host_and_grants(void) {
    return preopen_host(preopen_all_beside_host);
}

/* The slot of `list` that holds the variable named at the start of `text`, or else its null last slot. */
static char **find_variable(char **list, const char *text) {
    size_t length = strcspn(text, "=");
    while (*list && (strncmp(*list, text, length) != 0 || (*list)[length] != '='))
        list++;
    return list;
}

/* `list` must have room for one more. */
static void set_variable(char **list, const char *assignment) {
    char **slot = find_variable(list, assignment);
    if (!*slot)
        slot[1] = NULL;
    *slot = (char *)assignment;
}

static char **build_environment(const char *pwd) {
    size_t inherited = 0, granted = 0;
    while (!__guest_view.sandboxed && environ[inherited])
        inherited++;
    for (const char *variable = first_grant(GRANT_VARIABLE); variable; variable = next_variable(variable))
        granted++;

    /* PWD and the final null pointer make two more. */
    char **list = __allocate_at_start((inherited + granted + 2) * sizeof *list);
    memcpy(list, environ, inherited * sizeof *list);
    list[inherited] = NULL;
    if (pwd)
        set_variable(list, concatenate("PWD=", pwd));
    for (const char *variable = first_grant(GRANT_VARIABLE); variable; variable = next_variable(variable)) {
        const char *assignment = strchr(variable, '=') ? variable : *find_variable(environ, variable);
        if (assignment)
            set_variable(list, assignment);
    }
    return list;
}

const char *__running_target(void) {
    return first_grant(GRANT_TARGET);
}

void __apply_grants(char **arguments) {
    __guest_view.arguments = arguments;
    __guest_view.target = __running_target();
    __guest_view.sandboxed = first_grant(GRANT_SANDBOX) != NULL;
    add_standard_streams();
    __guest_view.environment = build_environment(__wasi_preopen());
}
