/* Uses reader.wasi.c, which has the folder `box` granted and `data` embedded. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "reader.h"

enum { WASI_PERM = 63, WASI_NOENT = 44 };

static uint32_t show(const char *path) {
    uint32_t address, error;
    assert(reader_call_allocate(strlen(path) + 1, &address) == READER_OK);
    strcpy(reader_memory_range(address, strlen(path) + 1), path);
    assert(reader_call_show(address, &error) == READER_OK);
    return error;
}

int main(void) {
    enum reader_status status = reader_instantiate();
    if (status != READER_OK) {
        puts(reader_message(status));
        return 0;
    }
    uint32_t count;
    assert(show("box/file") == 0 && show("data/file") == 0);
    assert(show("box/none") == WASI_NOENT && show("box/../data/file") == WASI_PERM);
    assert(reader_call_count_entries(&count) == READER_OK && count == 3);
    assert(reader_call_quit(3) == READER_EXITED && reader_exit_status() == 3);
    puts("the host goes on");
    return 0;
}
