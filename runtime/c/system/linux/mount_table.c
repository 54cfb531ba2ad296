/* The tables of file systems. A line has four texts and two numbers. In the texts a blank, a newline or a
   backslash is written in octal, as \040. */
#include <mntent.h>
#include <stdlib.h>
#include <string.h>

#include "system/linux/table.h"
#include "system/unix/kernel.h"

enum { SOURCE, PLACE, TYPE, OPTIONS, FREQUENCY, PASS, FIELD_COUNT, TEXT_COUNT = FREQUENCY };

FILE *setmntent(const char *path, const char *mode) {
    char closing_mode[8] = "";
    return fopen(path, strcat(strncat(closing_mode, mode, sizeof closing_mode - sizeof "e"), "e"));
}

int endmntent(FILE *file) {
    if (file)
        fclose(file);
    return 1;
}

static void unescape(char *text) {
    for (char *to = text; (*to = *text++); to++) {
        if (*to != '\\')
            continue;
        if (strspn(text, "01234567") >= 3) {
            *to = (text[0] - '0') << 6 | (text[1] - '0') << 3 | (text[2] - '0');
            text += 3;
        } else if (*text == '\\') {
            text++;
        }
    }
}

/* Returns false for a comment or an empty line. */
static bool parse_mount(char *line, struct mntent *entry) {
    char *fields[FIELD_COUNT], *nothing = line + strlen(line);
    for (int i = 0; i < FIELD_COUNT; i++)
        fields[i] = strtok_r(line, " \t\n", &line) ?: nothing;
    if (!*fields[SOURCE] || *fields[SOURCE] == '#')
        return false;
    for (int i = 0; i < TEXT_COUNT; i++)
        unescape(fields[i]);
    *entry = (struct mntent){fields[SOURCE],  fields[PLACE],           fields[TYPE],
                             fields[OPTIONS], atoi(fields[FREQUENCY]), atoi(fields[PASS])};
    return true;
}

struct mntent *getmntent(FILE *file) {
    static struct mntent entry;
    static struct storage line;
    while (getline(&line.bytes, &line.size, file) > 0)
        if (parse_mount(line.bytes, &entry))
            return &entry;
    return NULL;
}

/* What does not fit of a line is dropped. */
struct mntent *getmntent_r(FILE *file, struct mntent *entry, char *buffer, int size) {
    while (size > 1 && fgets(buffer, size, file)) {
        for (int next = strchr(buffer, '\n') ? '\n' : 0; next != '\n' && next != EOF;)
            next = getc(file);
        if (parse_mount(buffer, entry))
            return entry;
    }
    return NULL;
}

int addmntent(FILE *file, const struct mntent *entry) {
    const char *texts[TEXT_COUNT] = {entry->mnt_fsname, entry->mnt_dir, entry->mnt_type, entry->mnt_opts};
    if (fseek(file, 0, SEEK_END) < 0)
        return 1;
    for (int i = 0; i < TEXT_COUNT; i++) {
        for (const char *next = texts[i]; *next; next++)
            fprintf(file, strchr(" \t\n\\", *next) ? "\\%03o" : "%c", *next);
        fputc(' ', file);
    }
    fprintf(file, "%d %d\n", entry->mnt_freq, entry->mnt_passno);
    return fflush(file) || ferror(file);
}

char *hasmntopt(const struct mntent *entry, const char *name) {
    size_t length = strlen(name);
    for (char *option = entry->mnt_opts;; option++) {
        if (!strncmp(option, name, length) && strchr(",=", option[length]))
            return option;
        if (!(option = strchr(option, ',')))
            return NULL;
    }
}
