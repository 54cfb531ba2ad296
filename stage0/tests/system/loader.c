/* Loads library.c twice, and gives it from_host only through -rdynamic. */
#include <dlfcn.h>
#include <stdio.h>

int from_host(int x) { return x * 3; }

int main(void) {
    for (int round = 0; round < 2; round++) {
        void *library = dlopen("./libx.so", RTLD_NOW);
        if (!library)
            return puts(dlerror()), 1;
        int (*bump)(void) = dlsym(library, "bump"), *local = dlsym(library, "shared_local");
        int bumped = bump();
        printf("%d %d %d %d\n", bumped, *local, !dlsym(library, "secret"), !dlsym(library, "also_secret"));
        dlclose(library);
        puts("closed");
    }
}
