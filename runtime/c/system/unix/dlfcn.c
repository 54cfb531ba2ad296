/* Dynamic loading, which a static program cannot do. Programs that merely offer plugins still link. */
#include <dlfcn.h>

#include "system/unix/thread.h"

static void *refuse(void) {
    current_thread()->dl_error = "dynamic loading is not supported in a static program";
    return NULL;
}

void *dlopen(const char *path, int flags) {
    return refuse();
}

void *dlsym(void *library, const char *name) {
    return refuse();
}

int dladdr(const void *address, Dl_info *info) {
    return 0;
}

int dlclose(void *library) {
    refuse();
    return -1;
}

char *dlerror(void) {
    const char *message = current_thread()->dl_error;
    current_thread()->dl_error = NULL;
    return (char *)message;
}
