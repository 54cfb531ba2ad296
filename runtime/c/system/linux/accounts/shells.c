/* The shells that users may have: the lines of /etc/shells. */
#include <paths.h>
#include <string.h>
#include <unistd.h>

#include "system/linux/table.h"

static FILE *open_shells(void) {
    static char usual[] = _PATH_BSHELL;
    return fopen(_PATH_SHELLS, "re") ?: fmemopen(usual, sizeof usual - 1, "r");
}

static bool parse_shell(char *line, void *entry, char **list, const struct key *key) {
    char *path = *(char **)entry = strtok_r(line, BLANKS, &line);
    return path && *path == '/';
}

static const struct table shells = {open_shells, parse_shell, .has_trailing_comments = true};
static struct cursor cursor;

char *getusershell(void) {
    char *path;
    return __next_entry(&shells, &cursor, &path) ? path : NULL;
}

void setusershell(void) {
    __close_cursor(&cursor);
}

void endusershell(void) {
    __close_cursor(&cursor);
}
