/* Backtraces, from the chain of frame records and the linker's table of functions. */
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "system/function_table.h"
#include "system/unix/kernel.h"

enum { LINE_SIZE = 256, LONGEST_NAME = 200 };

struct frame_record {
    const struct frame_record *outer;
    void *return_address;
};

/* This call reads a word, and only then finds that the request makes no sense. */
static int is_readable(const void *word) {
    return KERNEL(rt_sigprocmask, -1, word, NULL, KERNEL_SIGSET_SIZE) == -EINVAL;
}

/* Another compiler's code may use the frame pointer for anything. */
static int is_record(const struct frame_record *frame) {
    return frame && (uintptr_t)frame % sizeof(void *) == 0 && is_readable(&frame->outer) &&
           is_readable(&frame->return_address) && frame->return_address;
}

__attribute__((noinline)) int backtrace(void **addresses, int capacity) {
    int count = 0;
    for (const struct frame_record *frame = __builtin_frame_address(0); count < capacity && is_record(frame);
         frame = frame->outer)
        addresses[count++] = frame->return_address;
    return count;
}

/* Returns the length. A call may be the last thing in its function, so the byte before the address counts. */
static int describe(char line[LINE_SIZE], void *address) {
    const struct __function_entry *function = function_at((uintptr_t)address - 1);
    const char *name = function ? (const char *)&__function_table + function->name : "";
    if (!*name)
        return sprintf(line, "[%p]", address);
    uintptr_t offset = (uintptr_t)address - start_of(function);
    return sprintf(line, "(%.*s+%#lx) [%p]", LONGEST_NAME, name, offset, address);
}

char **backtrace_symbols(void *const *addresses, int count) {
    char **lines = calloc(count, sizeof *lines + LINE_SIZE);
    for (int i = 0; lines && i < count; i++)
        describe(lines[i] = (char *)(lines + count) + (size_t)i * LINE_SIZE, addresses[i]);
    return lines;
}

void backtrace_symbols_fd(void *const *addresses, int count, int fd) {
    for (int i = 0; i < count; i++) {
        char line[LINE_SIZE];
        int length = describe(line, addresses[i]);
        line[length] = '\n';
        write(fd, line, length + 1);
    }
}
