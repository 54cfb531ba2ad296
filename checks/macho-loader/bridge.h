/* What the two halves of the test loader share.

   loader.c and linux.c are a Linux program. The files of libsystem/ are a Mach-O library that stands in for
   libSystem, compiled against Apple's headers. Neither half knows the other's numbers. Both compile the
   lists of names in tables.h, each with its own headers, and a value is translated by its place in a list. */
#pragma once

/* The values of some constants, in the order of their names. */
struct constants {
    int count;
    long values[96];
};

/* Where some fields of a structure lie, in the order of their names. */
struct layout {
    int count;
    struct {
        int offset, size;
    } fields[24];
};

struct tables {
    struct constants errors, signals, open_flags, at_flags, commands, lock_types, map_flags, sync_flags,
    advice;
    struct constants clocks, special_times, action_flags, mask_changes, stack_flags, signal_codes;
    struct constants limits, questions, wait_flags, requests, poll_events;
    struct layout stat, dirent, flock, statvfs, timeval, siginfo, stack, passwd;
};

/* What the stand-in keeps for each thread. */
struct thread_state {
    int error;
    int is_on_signal_stack;
};

struct interrupted {
    unsigned long pc, sp, fp;
    /* What holds the base of a lifted module's memory. */
    unsigned long memory;
};

/* linux.c. Signals and flags have Linux's numbers, and a mask has bit N - 1 for signal N. */
const struct tables *host_tables(void);
struct thread_state *host_thread(void);
int host_create_thread(void *result, void *(*function)(void *), void *argument, void *stack,
                       unsigned long size, int is_detached);
int host_set_action(int number, void *handler, unsigned long mask, int flags);
void host_read_context(const void *context, struct interrupted *registers);
int host_wait(void *word, unsigned value, unsigned micros);
int host_wake(void *word, int count);
_Noreturn void host_refuse(const char *what, const char *name);
