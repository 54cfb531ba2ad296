/* The program's own segments. It is the only object that is loaded. */
#pragma once
#ifndef __linux__
#error "<link.h> is only for Linux"
#endif
#include <elf.h>
#include <stddef.h>

#define __ELF_NATIVE_CLASS 64
#define ElfW(type) Elf64_##type

struct dl_phdr_info {
    Elf64_Addr dlpi_addr;
    const char *dlpi_name;
    const Elf64_Phdr *dlpi_phdr;
    Elf64_Half dlpi_phnum;
    unsigned long long dlpi_adds, dlpi_subs;
    size_t dlpi_tls_modid;
    void *dlpi_tls_data;
};

int dl_iterate_phdr(int (*)(struct dl_phdr_info *, size_t, void *), void *);
