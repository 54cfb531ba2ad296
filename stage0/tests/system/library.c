/* A shared library with each kind of symbol. */
#include <stdio.h>
#include <stdlib.h>

int counter = 40;
const char *const words[] = {"zero", "one"};
_Thread_local int shared_local = 5;
static _Thread_local int calls = 1, more_calls;
int from_host(int);
__attribute__((weak)) int nowhere(void);

__attribute__((visibility("hidden"), noinline)) int secret(void) { return 2; }

#pragma GCC visibility push(hidden)
int also_secret = 1;
#pragma GCC visibility pop

__attribute__((noinline)) int replaceable(void) { return printf("library's\n"); }

int bump(void) {
    counter += secret() * also_secret;
    more_calls += ++calls;
    replaceable();
    return from_host(shared_local++) + 100 * more_calls + (nowhere ? 1 : 0);
}

int (*address_of_bump(void))(void) { return bump; }

static void at_end(void) { puts("library's atexit"); }

__attribute__((constructor)) static void load(void) {
    puts("loaded");
    atexit(at_end);
}

__attribute__((destructor)) static void unload(void) { puts("unloaded"); }
