/* The calls of Linux that _FORTIFY_SOURCE checks, first within their bounds and then just beyond them. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#define _FORTIFY_SOURCE 2
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../system/show.h"

/* Only an optimized build checks, so another has only to pass the calls that are within bounds. */
#ifdef __OPTIMIZE__
enum { CHECKS = 1 };
#else
enum { CHECKS = 0 };
#endif

static char bytes[8];
static volatile size_t size;

static void leave(int number) {
    _exit(1);
}

#define IS_STOPPED(call) \
    ({ \
        int status = 0; \
        if (CHECKS && fork() == 0) \
            size++, call, _exit(0); \
        !CHECKS || (wait(&status) > 0 && WEXITSTATUS(status) == 1); \
    })
#define TRY(call) (show(#call, call), show("  is stopped", IS_STOPPED(call)))

int main(void) {
    int ends[2];
    struct sockaddr peer;
    socklen_t peer_size = sizeof peer;
    signal(SIGABRT, leave), size = sizeof bytes;
    socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), send(ends[0], "abc", 3, 0);
    TRY(recv(ends[1], bytes, size, MSG_PEEK));
    TRY(recvfrom(ends[1], bytes, size, MSG_PEEK, &peer, &peer_size)), SHOW_TEXT(bytes);
    TRY(ttyname_r(ends[0], bytes, size) != 0);
    TRY(ptsname_r(ends[0], bytes, size) != 0);
    TRY(confstr(_CS_PATH, bytes, size) > 0);
    show("getlogin_r is stopped", IS_STOPPED(getlogin_r(bytes, size)));
}
