/* The last step of starting a program: the constructors, and main. */
#pragma once
#include <stdlib.h>
#include <unistd.h>

typedef void (*constructor)(int, char **, char **);

extern const constructor __init_array_start[], __init_array_end[];
int main(int argc, char **argv, char **envp);

/* Kept apart so that nothing that reads the thread pointer can be moved before it is set. */
static __attribute__((noinline)) _Noreturn void run_program(int argc, char **argv) {
    for (const constructor *next = __init_array_start; next < __init_array_end; next++)
        (*next)(argc, argv, environ);
    exit(main(argc, argv, environ));
}
