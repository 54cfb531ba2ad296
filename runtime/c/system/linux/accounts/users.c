/* The user database: the lines of /etc/passwd. */
#include <pwd.h>
#include <string.h>

#include "system/linux/digits.h"
#include "system/linux/table.h"
#include "system/system.h"
#include "system/unix/kernel.h"

enum { NAME, PASSWORD, USER, GROUP, COMMENT, HOME, SHELL, FIELD_COUNT };

static FILE *open_users(void) {
    return fopen("/etc/passwd", "re");
}

/* A line whose numbers are missing is skipped, lest it be taken for root's. */
static bool parse_user(char *line, void *entry, char **list, const struct key *key) {
    char *fields[FIELD_COUNT];
    if (!__split_fields(line, fields, FIELD_COUNT))
        return false;
    long user = whole_number(fields[USER]), group = whole_number(fields[GROUP]);
    *(struct passwd *)entry = (struct passwd){fields[NAME],    fields[PASSWORD], user,         group,
                                              fields[COMMENT], fields[HOME],     fields[SHELL]};
    return user >= 0 && group >= 0 && __fits_key(key, user, fields[NAME], NULL);
}

static const struct table users = {open_users, parse_user};
static struct cursor cursor;
static struct passwd shared;

int __find_user(const char *name, uid_t user, struct passwd *entry, char *buffer, size_t size,
                struct passwd **result) {
    return __find_entry_in(&users, &(struct key){name, user}, entry, buffer, size, result);
}

struct passwd *getpwent(void) {
    return __next_entry(&users, &cursor, &shared);
}

void setpwent(void) {
    __close_cursor(&cursor);
}

void endpwent(void) {
    __close_cursor(&cursor);
}

struct passwd *fgetpwent(FILE *file) {
    return __read_entry(&users, file, NULL, &shared, &cursor.storage);
}

int putpwent(const struct passwd *user, FILE *file) {
    const char *texts[] = {user->pw_name, user->pw_passwd, user->pw_gecos, user->pw_dir, user->pw_shell};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (!__is_one_field(texts[i] = texts[i] ?: ""))
            return fail(EINVAL);
    int written = fprintf(file, "%s:%s:%u:%u:%s:%s:%s\n", texts[0], texts[1], user->pw_uid, user->pw_gid,
                          texts[2], texts[3], texts[4]);
    return written < 0 ? -1 : 0;
}
