// Prints the name that the function table gives to some addresses.

#include "../../../../runtime/c/system/function_table.h"

int puts(const char *);

static void print_function_at(const char *address) {
    const char *base = (const char *)&__function_table;
    for (uint32_t i = 0; i < __function_table.count; i++) {
        const struct __function_entry *entry = &__function_table.entries[i];
        if (i > 0 && entry[-1].start > entry->start)
            puts("out of order");
        if (address >= base + entry->start && address < base + entry->start + entry->size)
            puts(base + entry->name);
    }
}

int main(void) {
    print_function_at((const char *)main + 1);
    print_function_at((const char *)print_function_at);
    print_function_at((const char *)puts);
    print_function_at("not in a function");
    return 0;
}
