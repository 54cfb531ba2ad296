/* Linux's descriptors for events, and its smaller calls about files and the process. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/sysinfo.h>
#include <sys/sysmacros.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "show.h"

static int set;

static void await(int fd) {
    struct epoll_event events[2] = {{EPOLLIN | EPOLLONESHOT, {.u64 = 0x1122334455667788}}};
    SHOW(epoll_ctl(set, EPOLL_CTL_ADD, fd, events)), SHOW(epoll_ctl(set, EPOLL_CTL_ADD, fd, events));
    SHOW(epoll_wait(set, events + 1, 1, -1)), SHOW(events[1].events), SHOW(events[1].data.u64);
    SHOW(epoll_pwait(set, events, 2, 0, NULL)), SHOW(epoll_ctl(set, EPOLL_CTL_DEL, fd, NULL));
}

static void *wait_for_event(void *unused) {
    epoll_wait(set, &(struct epoll_event){0}, 1, -1);
    return NULL;
}

static void *wait_for_bytes(void *unused) {
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    recv(ends[0], &(char){0}, 1, 0);
    return NULL;
}

static int is_cancelled(void *(*wait)(void *)) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, wait, NULL), usleep(10000);
    pthread_cancel(thread), pthread_join(thread, &result);
    return result == PTHREAD_CANCELED;
}

int main(void) {
    SHOW(epoll_create(0));
    set = epoll_create(1);

    uint64_t count;
    struct itimerspec left;
    int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
    SHOW(read(timer, &count, sizeof count));
    SHOW(timerfd_settime(timer, 0, &(struct itimerspec){{9999}, {0, 1}}, NULL));
    await(timer), SHOW(read(timer, &count, sizeof count)), SHOW(count);
    SHOW(timerfd_gettime(timer, &left)), SHOW(left.it_interval.tv_sec);

    sigset_t signals;
    struct signalfd_siginfo info;
    sigemptyset(&signals), sigaddset(&signals, SIGUSR1), sigprocmask(SIG_BLOCK, &signals, NULL);
    int signal_fd = signalfd(-1, &signals, SFD_CLOEXEC);
    raise(SIGUSR1), await(signal_fd), SHOW(read(signal_fd, &info, sizeof info));
    SHOW(info.ssi_signo), SHOW(info.ssi_pid == getpid());

    _Alignas(struct inotify_event) char change[64];
    char folder[] = "watched-XXXXXX", text[16] = "";
    int watcher = inotify_init(), watch = inotify_add_watch(watcher, mkdtemp(folder), IN_CREATE);
    chdir(folder);
    int file = open("new", O_RDWR | O_CREAT, 0600);
    await(watcher), SHOW(read(watcher, change, sizeof change));
    SHOW_TEXT(((struct inotify_event *)change)->name);
    SHOW(inotify_rm_watch(watcher, watch)), SHOW(inotify_rm_watch(watcher, watch));

    symlink("new", "link");
    SHOW(setxattr("link", "user.a", "one", 3, XATTR_CREATE));
    SHOW(fsetxattr(file, "user.a", "", 0, XATTR_CREATE));
    SHOW(fgetxattr(file, "user.a", text, sizeof text)), SHOW_TEXT(text);
    SHOW(lgetxattr("link", "user.a", NULL, 0));
    SHOW(listxattr("new", NULL, 0)), SHOW(removexattr("new", "user.a"));
    SHOW(getxattr("new", "user.a", NULL, 0));

    /* qemu lacks these, and glibc then does without the flags. */
#ifdef __x86_64__
    SHOW(pwritev2(file, &(struct iovec){"abc", 3}, 1, 9, RWF_APPEND));
    SHOW(preadv2(file, &(struct iovec){text, 9}, 1, 1, 0));
    SHOW(process_vm_readv(getpid(), &(struct iovec){text + 2, 2}, 1, &(struct iovec){"de", 2}, 1, 0));
    SHOW_TEXT(text);
#endif
    unlink("new"), unlink("link"), chdir(".."), rmdir(folder);

    struct sysinfo machine;
    SHOW(prctl(PR_SET_NAME, "renamed")), SHOW(prctl(PR_GET_NAME, text)), SHOW_TEXT(text);
    SHOW(personality(0xffffffff));
    SHOW(sysinfo(&machine)), SHOW(machine.totalram * machine.mem_unit / getpagesize() == get_phys_pages());
    SHOW(is_cancelled(wait_for_event)), SHOW(is_cancelled(wait_for_bytes));
    setenv("LOGNAME", "forged", 1), SHOW(getlogin() && !strcmp(getlogin(), "forged"));
    dev_t device = makedev(0x12345678, 0x9abcdef0);
    SHOW(device), SHOW(major(device)), SHOW(minor(device));
}
