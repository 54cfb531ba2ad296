/* The hashed passwords and their ages: the lines of /etc/shadow. */
#include <shadow.h>

#include "system/linux/digits.h"
#include "system/linux/table.h"
#include "system/unix/kernel.h"

enum { NAME, PASSWORD, FIRST_NUMBER, NUMBER_COUNT = 7, FIELD_COUNT = FIRST_NUMBER + NUMBER_COUNT };

static FILE *open_shadow(void) {
    return fopen(_PATH_SHADOW, "re");
}

static bool parse_shadow(char *line, void *entry, char **list, const struct key *key) {
    char *fields[FIELD_COUNT];
    long numbers[NUMBER_COUNT];
    if (!__split_fields(line, fields, FIELD_COUNT))
        return false;
    for (int i = 0; i < NUMBER_COUNT; i++)
        if ((numbers[i] = whole_number(fields[FIRST_NUMBER + i])) < 0 && *fields[FIRST_NUMBER + i])
            return false;
    *(struct spwd *)entry = (struct spwd){fields[NAME], fields[PASSWORD], numbers[0], numbers[1], numbers[2],
                                          numbers[3],   numbers[4],       numbers[5], numbers[6]};
    return __fits_key(key, 0, fields[NAME], NULL);
}

static const struct table shadow = {open_shadow, parse_shadow};

struct spwd *getspnam(const char *name) {
    static struct spwd entry;
    static struct storage storage;
    return __find_entry(&shadow, &(struct key){name}, &entry, &storage);
}

int getspnam_r(const char *name, struct spwd *entry, char *buffer, size_t size, struct spwd **result) {
    return __find_entry_in(&shadow, &(struct key){name}, entry, buffer, size, result);
}

static struct cursor cursor;
static struct spwd reached;

struct spwd *getspent(void) {
    return __next_entry(&shadow, &cursor, &reached);
}

void setspent(void) {
    __close_cursor(&cursor);
}

void endspent(void) {
    __close_cursor(&cursor);
}

struct spwd *fgetspent(FILE *file) {
    return __read_entry(&shadow, file, NULL, &reached, &cursor.storage);
}

int putspent(const struct spwd *entry, FILE *file) {
    long numbers[NUMBER_COUNT] = {entry->sp_lstchg, entry->sp_min,    entry->sp_max, entry->sp_warn,
                                  entry->sp_inact,  entry->sp_expire, entry->sp_flag};
    if (!__is_one_field(entry->sp_namp) || !__is_one_field(entry->sp_pwdp))
        return fail(EINVAL);
    bool has_failed = fprintf(file, "%s:%s", entry->sp_namp, entry->sp_pwdp ?: "") < 0;
    for (int i = 0; i < NUMBER_COUNT; i++)
        has_failed |= fprintf(file, numbers[i] == -1 ? ":" : ":%ld", numbers[i]) < 0;
    return fputc('\n', file) < 0 || has_failed ? -1 : 0;
}
