/* Gives a test a machine of its own: an empty root folder in which it is root, and a network that has only a
   loopback. So nothing that it looks up or logs can reach a real server. */
#pragma once
#define _GNU_SOURCE
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (perror(#condition), abort()))

static inline void write_file(const char *path, const char *text) {
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    REQUIRE(write(fd, text, strlen(text)) == (ssize_t)strlen(text));
    close(fd);
}

/* Root needs no user namespace, which is as well, for qemu cannot enter one. */
static inline int enter_namespaces(void) {
    enum { KINDS = CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS };
    char users[32], groups[32];
    sprintf(users, "0 %u 1", geteuid());
    sprintf(groups, "0 %u 1", getegid());
    if (unshare(KINDS) < 0) {
        if (unshare(KINDS | CLONE_NEWUSER) < 0 || access("/proc/self/setgroups", W_OK) < 0)
            return 0;
        write_file("/proc/self/setgroups", "deny");
        write_file("/proc/self/uid_map", users);
        write_file("/proc/self/gid_map", groups);
    }
    return mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

static inline int try_private_machine(void) {
    if (!enter_namespaces()) {
        fputs("skipped: this system allows no namespaces\n", stderr);
        return 0;
    }
    REQUIRE(mount("none", "/tmp", "tmpfs", 0, NULL) == 0 && chroot("/tmp") == 0 && chdir("/") == 0);
    REQUIRE(mkdir("/etc", 0755) == 0 && mkdir("/dev", 0755) == 0 && sethostname("box", 3) == 0);
    clearenv();
    /* These make glibc behave as the bundled libc always does. */
    write_file("/etc/nsswitch.conf", "hosts: files dns\nnetworks: files\n");
    write_file("/etc/host.conf", "multi on\n");
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    REQUIRE(ioctl(fd, SIOCSIFFLAGS, &loopback) == 0);
    close(fd);
    return 1;
}

/* Ends the test if there can be none. */
static inline void enter_private_machine(void) {
    if (!try_private_machine()) {
        puts("skipped");
        exit(0);
    }
}
