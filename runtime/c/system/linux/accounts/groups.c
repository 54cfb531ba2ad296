/* The group database: the lines of /etc/group. */
#include <grp.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "system/linux/digits.h"
#include "system/linux/table.h"
#include "system/unix/kernel.h"

enum { NAME, PASSWORD, GROUP, MEMBERS, FIELD_COUNT };

static FILE *open_groups(void) {
    return fopen("/etc/group", "re");
}

static bool parse_group(char *line, void *entry, char **members, const struct key *key) {
    char *fields[FIELD_COUNT];
    if (!__split_fields(line, fields, FIELD_COUNT))
        return false;
    long group = whole_number(fields[GROUP]);
    __split_list(fields[MEMBERS], ", ", members);
    *(struct group *)entry = (struct group){fields[NAME], fields[PASSWORD], group, members};
    return group >= 0 && __fits_key(key, group, fields[NAME], NULL);
}

static const struct table groups = {open_groups, parse_group, ", "};

/* A search leaves alone the entry that a walk has reached. */
static struct group *find_shared_group(const char *name, gid_t group) {
    static struct group entry;
    static struct storage storage;
    return __find_entry(&groups, &(struct key){name, group}, &entry, &storage);
}

struct group *getgrnam(const char *name) {
    return find_shared_group(name, 0);
}

struct group *getgrgid(gid_t group) {
    return find_shared_group(NULL, group);
}

int getgrnam_r(const char *name, struct group *entry, char *buffer, size_t size, struct group **result) {
    return __find_entry_in(&groups, &(struct key){name}, entry, buffer, size, result);
}

int getgrgid_r(gid_t group, struct group *entry, char *buffer, size_t size, struct group **result) {
    return __find_entry_in(&groups, &(struct key){NULL, group}, entry, buffer, size, result);
}

static struct cursor cursor;
static struct group reached;

struct group *getgrent(void) {
    return __next_entry(&groups, &cursor, &reached);
}

void setgrent(void) {
    __close_cursor(&cursor);
}

void endgrent(void) {
    __close_cursor(&cursor);
}

struct group *fgetgrent(FILE *file) {
    return __read_entry(&groups, file, NULL, &reached, &cursor.storage);
}

int putgrent(const struct group *group, FILE *file) {
    bool is_valid = __is_one_field(group->gr_name) && __is_one_field(group->gr_passwd);
    for (char **member = group->gr_mem; member && *member; member++)
        is_valid &= __is_one_field(*member) && !strchr(*member, ',');
    if (!is_valid)
        return fail(EINVAL);
    bool has_failed = fprintf(file, "%s:%s:%u:", group->gr_name, group->gr_passwd ?: "", group->gr_gid) < 0;
    for (char **member = group->gr_mem; member && *member; member++)
        has_failed |= fprintf(file, "%s%s", member == group->gr_mem ? "" : ",", *member) < 0;
    return fputc('\n', file) < 0 || has_failed ? -1 : 0;
}

int getgrouplist(const char *user, gid_t first, gid_t *list, int *count) {
    int room = *count, found = 1;
    struct cursor walk = {0};
    if (room > 0)
        list[0] = first;
    for (struct group group; __next_entry(&groups, &walk, &group);)
        if (group.gr_gid != first && __is_listed(user, group.gr_mem) && found++ < room)
            list[found - 1] = group.gr_gid;
    __close_cursor(&walk);
    free(walk.storage.bytes);
    *count = found;
    return found <= room ? found : -1;
}

int initgroups(const char *user, gid_t first) {
    int count = NGROUPS_MAX;
    gid_t *list = malloc(count * sizeof *list);
    if (!list)
        return -1;
    int answer = setgroups(getgrouplist(user, first, list, &count) < 0 ? NGROUPS_MAX : count, list);
    free(list);
    return answer;
}
