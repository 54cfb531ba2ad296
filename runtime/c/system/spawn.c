/* posix_spawn, by fork and exec. The child reports a failure through a pipe that a successful exec closes. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/unix/kernel.h"

#ifdef __linux__
enum { SYSTEM_FLAGS = POSIX_SPAWN_RESETIDS | POSIX_SPAWN_SETSCHEDPARAM | POSIX_SPAWN_SETSCHEDULER };
#else
enum { SYSTEM_FLAGS };
#endif

enum {
    SPAWN_FAILED = 127,
    KNOWN_FLAGS = POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID |
                  POSIX_SPAWN_USEVFORK | SYSTEM_FLAGS,
};

struct __spawn_action {
    enum { CLOSE, DUPLICATE, OPEN, ENTER } kind;
    int fd, source, flags;
    mode_t mode;
    char *path;
};

struct request {
    int (*exec)(const char *, char *const[], char *const[]);
    const char *path;
    const posix_spawn_file_actions_t *files;
    const posix_spawnattr_t *attributes;
    char *const *arguments, *const *environment;
};

static int apply_action(const struct __spawn_action *action) {
    if (action->kind == ENTER)
        return action->path ? chdir(action->path) : fchdir(action->fd);
    if (action->kind == CLOSE) {
        close(action->fd);
        return 0;
    }
    int source = action->kind == OPEN ? open(action->path, action->flags, action->mode) : action->source;
    if (source < 0)
        return -1;
    if (source == action->fd)
        return action->kind == OPEN ? 0 : fcntl(source, F_SETFD, 0);
    if (dup2(source, action->fd) < 0)
        return -1;
    return action->kind == OPEN ? close(source) : 0;
}

/* Moves `report` out of the way of any action that names its number. */
static int apply_actions(const posix_spawn_file_actions_t *files, int *report) {
    for (size_t i = 0; files && i < files->__count; i++) {
        const struct __spawn_action *action = &files->__actions[i];
        if (action->fd == *report || (action->kind == DUPLICATE && action->source == *report)) {
            int moved = fcntl(*report, F_DUPFD_CLOEXEC, 0);
            if (moved < 0)
                return -1;
            close(*report);
            *report = moved;
        }
        if (apply_action(action) < 0)
            return -1;
    }
    return 0;
}

#ifdef __linux__
static int apply_system_attributes(const posix_spawnattr_t *attributes) {
    struct sched_param parameters = {attributes->__priority};
    int flags = attributes->__flags;
    if (flags & POSIX_SPAWN_SETSCHEDULER) {
        if (sched_setscheduler(0, attributes->__policy, &parameters) < 0)
            return -1;
    } else if ((flags & POSIX_SPAWN_SETSCHEDPARAM) && sched_setparam(0, &parameters) < 0) {
        return -1;
    }
    /* The child has only one thread to change. */
    if ((flags & POSIX_SPAWN_RESETIDS) && POSIX(setresgid, -1, getgid(), -1) < 0)
        return -1;
    return flags & POSIX_SPAWN_RESETIDS ? POSIX(setresuid, -1, getuid(), -1) : 0;
}
#else
#define apply_system_attributes(attributes) 0
#endif

static int apply_attributes(const posix_spawnattr_t *attributes) {
    int flags = attributes ? attributes->__flags : 0;
    if ((flags & SYSTEM_FLAGS) && apply_system_attributes(attributes) < 0)
        return -1;
    if ((flags & POSIX_SPAWN_SETSID) && setsid() < 0)
        return -1;
    if ((flags & POSIX_SPAWN_SETPGROUP) && setpgid(0, attributes->__group) < 0)
        return -1;
    if (flags & POSIX_SPAWN_SETSIGDEF)
        for (int number = 1; number < NSIG; number++)
            if (sigismember(&attributes->__defaults, number))
                signal(number, SIG_DFL);
    return flags & POSIX_SPAWN_SETSIGMASK ? sigprocmask(SIG_SETMASK, &attributes->__mask, NULL) : 0;
}

static _Noreturn void become_program(const struct request *request, int report) {
    if (apply_attributes(request->attributes) == 0 && apply_actions(request->files, &report) == 0)
        request->exec(request->path, request->arguments, request->environment);
    write(report, &errno, sizeof errno);
    _exit(SPAWN_FAILED);
}

static int start_child(pid_t *result, const struct request *request) {
    int report[2];
    if (pipe2(report, O_CLOEXEC) < 0)
        return errno;
    pid_t child = vfork();
    if (child == 0) {
        close(report[0]);
        become_program(request, report[1]);
    }
    int error = child < 0 ? errno : 0;
    close(report[1]);
    while (read(report[0], &error, sizeof error) < 0 && errno == EINTR) {}
    close(report[0]);
    if (error && child > 0)
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {}
    if (!error && result)
        *result = child;
    return error;
}

static int spawn(pid_t *result, const struct request *request) {
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    int error = start_child(result, request);
    pthread_setcancelstate(state, NULL);
    return error;
}

int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *files,
                const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
    return spawn(child, &(struct request){execve, path, files, attributes, arguments, environment});
}

int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *files,
                 const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
    return spawn(child, &(struct request){execvpe, name, files, attributes, arguments, environment});
}

int posix_spawn_file_actions_init(posix_spawn_file_actions_t *files) {
    *files = (posix_spawn_file_actions_t){0};
    return 0;
}

int posix_spawn_file_actions_destroy(posix_spawn_file_actions_t *files) {
    for (size_t i = 0; i < files->__count; i++)
        free(files->__actions[i].path);
    free(files->__actions);
    return 0;
}

static int add_action(posix_spawn_file_actions_t *files, struct __spawn_action action) {
    if (action.fd < 0 || action.source < 0)
        return EBADF;
    struct __spawn_action *actions = realloc(files->__actions, (files->__count + 1) * sizeof action);
    if (!actions)
        return ENOMEM;
    files->__actions = actions;
    if (action.path && !(action.path = strdup(action.path)))
        return ENOMEM;
    actions[files->__count++] = action;
    return 0;
}

int posix_spawn_file_actions_addclose(posix_spawn_file_actions_t *files, int fd) {
    return add_action(files, (struct __spawn_action){.kind = CLOSE, .fd = fd});
}

int posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *files, int source, int fd) {
    return add_action(files, (struct __spawn_action){.kind = DUPLICATE, .fd = fd, .source = source});
}

int posix_spawn_file_actions_addopen(posix_spawn_file_actions_t *files, int fd, const char *path, int flags,
                                     mode_t mode) {
    struct __spawn_action action = {.kind = OPEN, .fd = fd, .flags = flags, .mode = mode};
    action.path = (char *)path;
    return add_action(files, action);
}

int posix_spawn_file_actions_addchdir_np(posix_spawn_file_actions_t *files, const char *path) {
    return add_action(files, (struct __spawn_action){.kind = ENTER, .path = (char *)path});
}

int posix_spawn_file_actions_addfchdir_np(posix_spawn_file_actions_t *files, int fd) {
    return add_action(files, (struct __spawn_action){.kind = ENTER, .fd = fd});
}

int posix_spawnattr_init(posix_spawnattr_t *attributes) {
    *attributes = (posix_spawnattr_t){0};
    return 0;
}

int posix_spawnattr_destroy(posix_spawnattr_t *attributes) {
    return 0;
}

int posix_spawnattr_setflags(posix_spawnattr_t *attributes, short flags) {
    if (flags & ~KNOWN_FLAGS)
        return EINVAL;
    attributes->__flags = flags;
    return 0;
}

int posix_spawnattr_setpgroup(posix_spawnattr_t *attributes, pid_t group) {
    attributes->__group = group;
    return 0;
}

int posix_spawnattr_setsigdefault(posix_spawnattr_t *attributes, const sigset_t *signals) {
    attributes->__defaults = *signals;
    return 0;
}

int posix_spawnattr_setsigmask(posix_spawnattr_t *attributes, const sigset_t *signals) {
    attributes->__mask = *signals;
    return 0;
}

int posix_spawnattr_getflags(const posix_spawnattr_t *attributes, short *flags) {
    *flags = attributes->__flags;
    return 0;
}

int posix_spawnattr_getpgroup(const posix_spawnattr_t *attributes, pid_t *group) {
    *group = attributes->__group;
    return 0;
}

int posix_spawnattr_getsigdefault(const posix_spawnattr_t *attributes, sigset_t *signals) {
    *signals = attributes->__defaults;
    return 0;
}

int posix_spawnattr_getsigmask(const posix_spawnattr_t *attributes, sigset_t *signals) {
    *signals = attributes->__mask;
    return 0;
}

#ifdef __linux__
int posix_spawnattr_setschedparam(posix_spawnattr_t *attributes, const struct sched_param *parameters) {
    attributes->__priority = parameters->sched_priority;
    return 0;
}

int posix_spawnattr_getschedparam(const posix_spawnattr_t *attributes, struct sched_param *parameters) {
    parameters->sched_priority = attributes->__priority;
    return 0;
}

int posix_spawnattr_setschedpolicy(posix_spawnattr_t *attributes, int policy) {
    attributes->__policy = policy;
    return 0;
}

int posix_spawnattr_getschedpolicy(const posix_spawnattr_t *attributes, int *policy) {
    *policy = attributes->__policy;
    return 0;
}
#endif
