/* The name that the program was started by. Its short form is found at first use, so start-up pays
   nothing. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "system/system.h"

static char *short_name;

void setprogname(const char *path) {
    const char *slash = strrchr(path, '/');
    short_name = (char *)(slash ? slash + 1 : path);
}

char **__program_name_location(void) {
    if (!__program_path)
        __program_path = "";
    return (char **)&__program_path;
}

char **__program_short_name_location(void) {
    if (!short_name)
        setprogname(program_invocation_name);
    return &short_name;
}

const char *getprogname(void) {
    return program_invocation_short_name;
}
