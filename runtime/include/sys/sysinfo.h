/* The machine's load, memory and processors. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif

/* The kernel's header has the same structure, and either may come first. */
#ifndef _LINUX_SYSINFO_H
#define _LINUX_SYSINFO_H
#define SI_LOAD_SHIFT 16

struct sysinfo {
    long uptime;
    unsigned long loads[3], totalram, freeram, sharedram, bufferram, totalswap, freeswap;
    unsigned short procs, pad;
    unsigned long totalhigh, freehigh;
    unsigned mem_unit;
};
#endif

int sysinfo(struct sysinfo *);
int get_nprocs(void);
int get_nprocs_conf(void);
long get_phys_pages(void);
long get_avphys_pages(void);
