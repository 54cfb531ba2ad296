/* Runs a command that wasm2c has translated under the name `m`, with as much of WASI as the benchmarks call. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "m.h"

#define WASI(name, ...) u32 w2c_wasi__snapshot__preview1_##name(struct w2c_wasi__snapshot__preview1 *host, __VA_ARGS__)
enum { SUCCESS = 0, BAD_DESCRIPTOR = 8, IO_ERROR = 29 };

static w2c_m instance;
static char **arguments;

static void *at(u32 address) { return w2c_m_memory(&instance)->data + address; }

static void put(u32 address, u32 word) { memcpy(at(address), &word, sizeof word); }

WASI(args_sizes_get, u32 count, u32 size) {
    u32 number = 0, bytes = 0;
    while (arguments[number])
        bytes += strlen(arguments[number++]) + 1;
    put(count, number);
    put(size, bytes);
    return SUCCESS;
}

WASI(args_get, u32 pointers, u32 text) {
    for (char **word = arguments; *word; text += strlen(*word++) + 1, pointers += 4) {
        put(pointers, text);
        strcpy(at(text), *word);
    }
    return SUCCESS;
}

/* The caller must allow for a short write, so one vector that has bytes is enough. */
WASI(fd_write, u32 descriptor, u32 vectors, u32 count, u32 written) {
    const u32 *vector = at(vectors);
    for (; count > 1 && !vector[1]; count--)
        vector += 2;
    ssize_t size = count ? write(descriptor, at(vector[0]), vector[1]) : 0;
    put(written, size);
    return size < 0 ? IO_ERROR : SUCCESS;
}

WASI(clock_time_get, u32 id, u64 precision, u32 result) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    u64 nanoseconds = now.tv_sec * 1000000000ull + now.tv_nsec;
    memcpy(at(result), &nanoseconds, sizeof nanoseconds);
    return SUCCESS;
}

WASI(random_get, u32 buffer, u32 size) { return getentropy(at(buffer), size) ? IO_ERROR : SUCCESS; }

void w2c_wasi__snapshot__preview1_proc_exit(struct w2c_wasi__snapshot__preview1 *host, u32 status) { exit(status); }

/* There are no files. */
WASI(fd_close, u32 a) { return BAD_DESCRIPTOR; }
WASI(fd_fdstat_get, u32 a, u32 b) { return BAD_DESCRIPTOR; }
WASI(fd_fdstat_set_flags, u32 a, u32 b) { return BAD_DESCRIPTOR; }
WASI(fd_prestat_dir_name, u32 a, u32 b, u32 c) { return BAD_DESCRIPTOR; }
WASI(fd_prestat_get, u32 a, u32 b) { return BAD_DESCRIPTOR; }
WASI(fd_read, u32 a, u32 b, u32 c, u32 d) { return BAD_DESCRIPTOR; }
WASI(fd_renumber, u32 a, u32 b) { return BAD_DESCRIPTOR; }
WASI(fd_seek, u32 a, u64 b, u32 c, u32 d) { return BAD_DESCRIPTOR; }
WASI(path_open, u32 a, u32 b, u32 c, u32 d, u32 e, u64 f, u64 g, u32 h, u32 i) { return BAD_DESCRIPTOR; }

int main(int count, char **words) {
    arguments = words;
    wasm_rt_init();
    wasm2c_m_instantiate(&instance, NULL);
    w2c_m_0x5Fstart(&instance);
}
