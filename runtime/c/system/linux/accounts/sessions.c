/* The file of who is logged in, which is an array of struct utmpx. Readers and writers lock all of it. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utmpx.h>

#include "system/unix/kernel.h"

enum { LOCK_TRIES = 100 };

typedef bool matcher(const struct utmpx *record, const struct utmpx *wanted);

static char *chosen_path;
static off_t position;

/* The lock goes when the descriptor is closed. Any user may hold one, so after a second we do without. */
static int open_locked(const char *path, int access) {
    int fd = POSIX(openat, AT_FDCWD, path ?: _PATH_UTMP, access | O_CLOEXEC);
    struct flock whole = {.l_type = access == O_RDONLY ? F_RDLCK : F_WRLCK};
    struct timespec pause = {0, 1000000000 / LOCK_TRIES};
    for (int i = 0; fd >= 0 && i < LOCK_TRIES && KERNEL(fcntl, fd, F_SETLK, &whole) == -EAGAIN; i++)
        KERNEL(nanosleep, &pause, NULL);
    return fd;
}

static bool is_of_process(const struct utmpx *record) {
    return record->ut_type >= INIT_PROCESS && record->ut_type <= DEAD_PROCESS;
}

static bool has_id(const struct utmpx *record, const struct utmpx *wanted) {
    if (!is_of_process(wanted))
        return record->ut_type == wanted->ut_type;
    if (*record->ut_id && *wanted->ut_id)
        return is_of_process(record) && !strncmp(record->ut_id, wanted->ut_id, sizeof record->ut_id);
    return is_of_process(record) && !strncmp(record->ut_line, wanted->ut_line, sizeof record->ut_line);
}

static bool has_line(const struct utmpx *record, const struct utmpx *wanted) {
    return (record->ut_type == LOGIN_PROCESS || record->ut_type == USER_PROCESS) &&
           !strncmp(record->ut_line, wanted->ut_line, sizeof record->ut_line);
}

/* Moves behind the next record that matches, or behind the last whole one. */
static bool advance(int fd, matcher *matches, const struct utmpx *wanted, struct utmpx *record) {
    while (POSIX(pread, fd, record, sizeof *record, position) == sizeof *record) {
        position += sizeof *record;
        if (!matches || matches(record, wanted))
            return true;
    }
    return false;
}

/* `wanted` may be the very record that an earlier call gave. */
static struct utmpx *find(matcher *matches, const struct utmpx *wanted) {
    static struct utmpx shared;
    struct utmpx record;
    int fd = open_locked(chosen_path, O_RDONLY);
    if (fd < 0)
        return NULL;
    bool is_found = advance(fd, matches, wanted, &record);
    KERNEL(close, fd);
    if (!is_found && matches)
        errno = ESRCH;
    return is_found ? memcpy(&shared, &record, sizeof record) : NULL;
}

struct utmpx *getutxent(void) {
    return find(NULL, NULL);
}

struct utmpx *getutxid(const struct utmpx *wanted) {
    return find(has_id, wanted);
}

struct utmpx *getutxline(const struct utmpx *wanted) {
    return find(has_line, wanted);
}

/* The search includes the record that was read last. */
struct utmpx *pututxline(const struct utmpx *record) {
    int fd = open_locked(chosen_path, O_RDWR);
    if (fd < 0)
        return NULL;
    if (position)
        position -= sizeof *record;
    if (!advance(fd, has_id, record, &(struct utmpx){0}))
        position += sizeof *record;
    long written = POSIX(pwrite, fd, record, sizeof *record, position - sizeof *record);
    KERNEL(close, fd);
    return written == sizeof *record ? (struct utmpx *)record : NULL;
}

void setutxent(void) {
    position = 0;
}

void endutxent(void) {
    position = 0;
}

int utmpxname(const char *path) {
    char *copy = strdup(path);
    if (!copy)
        return -1;
    free(chosen_path);
    chosen_path = copy;
    position = 0;
    return 0;
}

/* A partial record at the end is overwritten. */
void updwtmpx(const char *path, const struct utmpx *record) {
    int fd = open_locked(path, O_WRONLY);
    if (fd < 0)
        return;
    off_t size = lseek(fd, 0, SEEK_END);
    if (size >= 0)
        KERNEL(pwrite, fd, record, sizeof *record, size - size % sizeof *record);
    KERNEL(close, fd);
}
