/* Reads the code of some functions, and then calls them as the rest of its input says and writes each
 * result. The code comes after its size, and starts with a function that does nothing. */

#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

struct call {
    uint64_t offset;
    uint64_t operands[2];
};

int main(void)
{
    uint64_t size;
    if (fread(&size, sizeof size, 1, stdin) != 1)
        return 1;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    char *code = mmap((void *)CODE_ADDRESS, size, PROT_READ | PROT_WRITE | PROT_EXEC, flags, -1, 0);
    if (code == MAP_FAILED || fread(code, size, 1, stdin) != 1)
        return 1;
    __builtin___clear_cache(code, code + size);
    for (struct call call; fread(&call, sizeof call, 1, stdin) == 1;) {
        uint64_t (*function)(uint64_t *) = (void *)(code + call.offset);
        uint64_t result = function(call.operands);
        fwrite(&result, sizeof result, 1, stdout);
    }
    return 0;
}
