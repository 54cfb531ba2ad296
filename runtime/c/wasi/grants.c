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
    return find_grant(__wasi_grants, tag);
}

static const char *next_directory(const char *host) {
    return find_grant(after_string(after_string(host)), GRANT_DIRECTORY);
}

static const char *next_variable(const char *variable) {
    return find_grant(after_string(variable), GRANT_VARIABLE);
}

static void *allocate(size_t size) {
    void *block = malloc(size);
    if (!block)
        __fail_to_start("cannot set up", "the program");
    return block;
}

static char *concatenate(const char *left, const char *right) {
    size_t left_length = strlen(left), right_size = strlen(right) + 1;
    char *both = allocate(left_length + right_size);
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
static void preopen(const char *host_path, const char *name) {
    if (__wasi_files[0] && !*host_path) {
        struct descriptor folder = __embedded_folder(after_string(host_path));
        folder.preopen_name = name;
        add_descriptor(folder);
        return;
    }
    int host = open(host_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (host < 0)
        __fail_to_start("cannot open directory", host_path);
    add_descriptor((struct descriptor){.host = host, .preopen_name = name});
}

static void preopen_working_folder(void) {
    int host = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* A program may be started in a folder that it cannot list. Paths from there still work. */
    if (host < 0)
        host = AT_FDCWD;
    add_descriptor((struct descriptor){.host = host, .preopen_name = "/", .ambiguous = true});
}

/* `path` as seen from a guest whose working folder is `/`. */
static char *rooted(const char *path) {
    char *absolute = concatenate("/", path);
    __clean_path(absolute + 1);
    return absolute;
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
    for (const char *host = first_grant(GRANT_DIRECTORY); host; host = next_directory(host)) {
        const char *guest = after_string(host);
        /* Outside the sandbox, `--dir .` and `--dir /` ask for no more than the default gives. */
        if (names_root(guest) && (__guest_view.sandboxed || strcmp(host, guest) != 0))
            root = host;
    }
    return root;
}

static void preopen_named_directories(bool honours_pwd, bool has_real_root) {
    for (const char *host = first_grant(GRANT_DIRECTORY); host; host = next_directory(host)) {
        const char *guest = after_string(host);
        /* Go would take a needless preopen `/tmp` for a prefix of `/tmpfile`. */
        if (names_root(guest) || (has_real_root && strcmp(host, guest) == 0))
            continue;
        /* A module that honours PWD looks only absolute paths up. */
        preopen(host, honours_pwd ? rooted(guest) : guest);
    }
}

/* Opens the preopens, the root first, since Go and Zig take descriptor 3 for their working folder.
 * Returns the PWD that the module needs, or null to leave that variable alone. */
static const char *preopen_directories(char *working_folder) {
    bool honours_pwd = first_grant(GRANT_HONOURS_PWD) != NULL;
    const char *root = granted_root();
    bool has_default_root = !root && !__guest_view.sandboxed;
    if (root) {
        preopen(root, "/");
    } else if (has_default_root && honours_pwd) {
        preopen("/", "/");
    } else if (has_default_root) {
        __learn_absolute_paths(__guest_view.arguments);
        preopen_working_folder();
    }
    preopen_named_directories(honours_pwd, has_default_root && honours_pwd);

    if (!honours_pwd)
        return NULL;
    if (has_default_root)
        return getcwd(working_folder, PATH_MAX);
    if (!__guest_view.sandboxed)
        return "/";
    /* After `--dir data`, the path `data/x` must not be looked up from inside that folder. */
    const char *first = first_grant(GRANT_DIRECTORY);
    return !root && first && *after_string(first) != '/' ? "/" : NULL;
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
    char **list = allocate((inherited + granted + 2) * sizeof *list);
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
    char working_folder[PATH_MAX];
    __guest_view.arguments = arguments;
    __guest_view.target = __running_target();
    __guest_view.sandboxed = first_grant(GRANT_SANDBOX) != NULL;
    add_standard_streams();
    __guest_view.environment = build_environment(preopen_directories(working_folder));
}
