/* The calls about the process: arguments, environment, randomness, exit and signals. */
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "wasi/wasi.h"

enum { MAX_ENTROPY_REQUEST = 256 };

struct list_size {
    uint32_t strings, bytes;
};

static struct list_size measure(char **list) {
    struct list_size size = {0, 0};
    for (; list[size.strings]; size.strings++)
        size.bytes += strlen(list[size.strings]) + 1;
    return size;
}

static wasi_error report_size(char **list, uint32_t strings_address, uint32_t bytes_address) {
    uint32_t *strings = GUEST(uint32_t, strings_address), *bytes = GUEST(uint32_t, bytes_address);
    struct list_size size = measure(list);
    *strings = size.strings;
    *bytes = size.bytes;
    return WASI_OK;
}

static wasi_error copy_list(char **list, uint32_t pointers_address, uint32_t text_address) {
    struct list_size size = measure(list);
    uint32_t *pointers = GUEST_ARRAY(uint32_t, pointers_address, size.strings);
    char *text = GUEST_ARRAY(char, text_address, size.bytes);
    for (uint32_t i = 0, offset = 0; i < size.strings; i++) {
        size_t string_size = strlen(list[i]) + 1;
        pointers[i] = text_address + offset;
        memcpy(text + offset, list[i], string_size);
        offset += string_size;
    }
    return WASI_OK;
}

wasi_error __wasi_args_sizes_get(uint32_t strings, uint32_t bytes) {
    return report_size(__guest_view.arguments, strings, bytes);
}

wasi_error __wasi_args_get(uint32_t pointers, uint32_t text) {
    return copy_list(__guest_view.arguments, pointers, text);
}

wasi_error __wasi_environ_sizes_get(uint32_t strings, uint32_t bytes) {
    return report_size(__guest_view.environment, strings, bytes);
}

wasi_error __wasi_environ_get(uint32_t pointers, uint32_t text) {
    return copy_list(__guest_view.environment, pointers, text);
}

wasi_error __wasi_random_get(uint32_t buffer_address, uint32_t length) {
    char *buffer = GUEST_ARRAY(char, buffer_address, length);
    while (length > 0) {
        uint32_t piece = length < MAX_ENTROPY_REQUEST ? length : MAX_ENTROPY_REQUEST;
        TRY(__host_outcome(getentropy(buffer, piece)));
        buffer += piece;
        length -= piece;
    }
    return WASI_OK;
}

wasi_error __wasi_sched_yield(void) {
    return __host_outcome(sched_yield());
}

void __wasi_proc_exit(uint32_t status) {
    _exit((int)status);
}

wasi_error __wasi_proc_raise(uint32_t signal) {
    (void)signal;
    return WASI_ENOTSUP;
}
