/* Asking about and setting up the machine, its file systems, and how the kernel treats a process. */
#include <stdlib.h>
#include <sys/klog.h>
#include <sys/mount.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/reboot.h>
#include <sys/statfs.h>
#include <sys/swap.h>
#include <sys/sysinfo.h>
#include <sys/timex.h>
#include <unistd.h>

#include "system/unix/kernel.h"

int sysinfo(struct sysinfo *info) {
    return POSIX(sysinfo, info);
}

int getloadavg(double loads[], int wanted) {
    struct sysinfo info;
    if (wanted < 0 || sysinfo(&info) < 0)
        return -1;
    int count = 0;
    for (; count < wanted && count < (int)(sizeof info.loads / sizeof *info.loads); count++)
        loads[count] = (double)info.loads[count] / (1 << SI_LOAD_SHIFT);
    return count;
}

int get_nprocs(void) {
    return sysconf(_SC_NPROCESSORS_ONLN);
}

int get_nprocs_conf(void) {
    return sysconf(_SC_NPROCESSORS_CONF);
}

long get_phys_pages(void) {
    return sysconf(_SC_PHYS_PAGES);
}

long get_avphys_pages(void) {
    return sysconf(_SC_AVPHYS_PAGES);
}

int klogctl(int command, char *buffer, int size) {
    return POSIX(syslog, command, buffer, size);
}

int adjtimex(struct timex *settings) {
    return POSIX(adjtimex, settings);
}

int reboot(int command) {
    return POSIX(reboot, /* the kernel's guards against a stray call: */ 0xfee1dead, 0x28121969, command);
}

int statfs(const char *path, struct statfs *status) {
    return POSIX(statfs, path, status);
}

int fstatfs(int fd, struct statfs *status) {
    return POSIX(fstatfs, fd, status);
}

int mount(const char *source, const char *place, const char *type, unsigned long flags, const void *options) {
    return POSIX(mount, source, place, type, flags, options);
}

int umount(const char *place) {
    return umount2(place, 0);
}

int umount2(const char *place, int flags) {
    return POSIX(umount2, place, flags);
}

int swapon(const char *path, int flags) {
    return POSIX(swapon, path, flags);
}

int swapoff(const char *path) {
    return POSIX(swapoff, path);
}

int personality(unsigned long variant) {
    return POSIX(personality, variant);
}

int prctl(int setting, ...) {
    long word[4];
    va_list rest;
    va_start(rest, setting);
    for (int i = 0; i < 4; i++)
        word[i] = va_arg(rest, long);
    va_end(rest);
    return POSIX(prctl, setting, word[0], word[1], word[2], word[3]);
}

/* No libc has a header for these. Programs declare them themselves. */

int capget(void *header, void *sets) {
    return POSIX(capget, header, sets);
}

int capset(void *header, const void *sets) {
    return POSIX(capset, header, sets);
}

int pivot_root(const char *new_root, const char *place_for_old) {
    return POSIX(pivot_root, new_root, place_for_old);
}
