/* The user database: the lines of /etc/passwd. */
#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system/system.h"

enum { NAME, PASSWORD, USER, GROUP, COMMENT, HOME, SHELL, FIELD_COUNT };

/* Splits `line` in place. Returns whether it has all the fields. */
static int parse_entry(char *line, struct passwd *entry) {
    char *fields[FIELD_COUNT];
    for (int i = 0; i < FIELD_COUNT; i++)
        if (!(fields[i] = strsep(&line, ":\n")))
            return 0;
    *entry = (struct passwd){fields[NAME], fields[PASSWORD], strtoul(fields[USER], NULL, 10),
                             strtoul(fields[GROUP], NULL, 10), fields[COMMENT], fields[HOME], fields[SHELL]};
    return 1;
}

int __find_user(const char *name, uid_t user, struct passwd *entry, char *buffer, size_t size,
                struct passwd **result) {
    *result = NULL;
    FILE *file = fopen("/etc/passwd", "re");
    if (!file)
        return errno;
    char *line = NULL;
    size_t capacity = 0;
    int error = 0;
    while (!*result && !error && getline(&line, &capacity, file) > 0) {
        if (!memccpy(buffer, line, '\0', size))
            error = ERANGE;
        else if (parse_entry(buffer, entry) && (name ? !strcmp(entry->pw_name, name) : entry->pw_uid == user))
            *result = entry;
    }
    free(line);
    fclose(file);
    return error;
}
