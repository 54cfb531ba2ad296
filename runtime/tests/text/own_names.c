/* A program in ISO C, as under -std=c17, may use for its own things the names that POSIX adds to the headers. */
#define __STRICT_ANSI__ 1
#undef _REENTRANT
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_INPUT = 1024 };

typedef struct {
    int ticks;
} timer_t;

static int setstate = 1, initstate = 2, strptime = 3;

static timer_t timer_create(int ticks) {
    return (timer_t){ticks};
}

static const char *getprogname(int is_short) {
    return is_short ? "own" : "own_names";
}

int main(void) {
    printf("%d %s %d\n", timer_create(MAX_INPUT).ticks, getprogname(1), setstate + initstate + strptime);
}
