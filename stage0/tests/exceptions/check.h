/* What the hosts in this folder share. */
#pragma once
#include <bootlift.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(EXIT_FAILURE)))

static const struct bootlift_export *find(const char *name) {
    return bootlift_find(name, strlen(name));
}

/* Calls an export that takes an i32, and gives at most one value. */
static enum bootlift_status call(const char *name, uint32_t argument, union bootlift_value *result) {
    return bootlift_call(find(name), &(union bootlift_value){.i32 = argument}, result);
}
