/* The variants of the kernel's behaviour that a process may ask for. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif

#define PER_LINUX 0
#define PER_LINUX32 8
#define PER_MASK 0xff
#define UNAME26 0x20000
#define ADDR_NO_RANDOMIZE 0x40000
#define MMAP_PAGE_ZERO 0x100000
#define ADDR_COMPAT_LAYOUT 0x200000
#define READ_IMPLIES_EXEC 0x400000
#define ADDR_LIMIT_32BIT 0x800000
#define ADDR_LIMIT_3GB 0x8000000

int personality(unsigned long);
