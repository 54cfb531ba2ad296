/* fmtmsg. MSGVERB chooses the parts that standard error gets, and the console gets them all. */
#include <fcntl.h>
#include <fmtmsg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LABEL, SEVERITY, TEXT, ACTION, TAG, PART_COUNT, ALL_PARTS = (1 << PART_COUNT) - 1 };

static unsigned chosen_parts(void) {
    static const char names[PART_COUNT][sizeof "severity"] = {"label", "severity", "text", "action", "tag"};
    unsigned chosen = 0;
    for (const char *list = getenv("MSGVERB") ?: ""; *list; list += *list == ':') {
        size_t length = strcspn(list, ":");
        int part = 0;
        while (part < PART_COUNT && (strncmp(list, names[part], length) != 0 || names[part][length]))
            part++;
        if (part == PART_COUNT)
            return ALL_PARTS;
        chosen |= 1 << part;
        list += length;
    }
    return chosen ? chosen : ALL_PARTS;
}

static bool print(FILE *stream, const char *const parts[PART_COUNT], unsigned chosen) {
    static const char separators[PART_COUNT][sizeof ": "] = {": ", ": ", "\n", "  "};
    const char *separator = "";
    bool printed = true;
    flockfile(stream);
    for (int part = 0; part < PART_COUNT; part++) {
        if (!parts[part] || !(chosen >> part & 1))
            continue;
        printed &= fprintf(stream, "%s%s%s", separator, part == ACTION ? "TO FIX: " : "", parts[part]) >= 0;
        separator = separators[part];
    }
    printed &= putc('\n', stream) != EOF;
    funlockfile(stream);
    return printed;
}

static bool print_on_console(const char *const parts[PART_COUNT]) {
    int descriptor = open("/dev/console", O_WRONLY | O_NOCTTY | O_CLOEXEC);
    FILE *console = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!console) {
        close(descriptor);
        return false;
    }
    bool printed = print(console, parts, ALL_PARTS);
    return fclose(console) == 0 && printed;
}

int fmtmsg(long class, const char *label, int severity, const char *text, const char *action,
           const char *tag) {
    static const char *const severities[] = {NULL, "HALT", "ERROR", "WARNING", "INFO"};
    if (severity < MM_NOSEV || severity > MM_INFO)
        return MM_NOTOK;
    const char *parts[PART_COUNT] = {label, severities[severity], text, action, tag};
    bool missed_message = (class & MM_PRINT) && !print(stderr, parts, chosen_parts());
    bool missed_console = (class & MM_CONSOLE) && !print_on_console(parts);
    if (missed_message)
        return missed_console ? MM_NOTOK : MM_NOMSG;
    return missed_console ? MM_NOCON : MM_OK;
}
