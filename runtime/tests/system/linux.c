/* Calls that only Linux has: event counters, copies between files, sets of processors, and changes of identity. */
#define _GNU_SOURCE
#include <sched.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "show.h"

int main(void) {
    eventfd_t count = 0;
    int counter = eventfd(2, EFD_NONBLOCK | EFD_CLOEXEC);
    SHOW(eventfd_write(counter, 5)), SHOW(eventfd_read(counter, &count)), SHOW(count), SHOW(eventfd_read(counter, &count));

    int from = fileno(tmpfile()), to = fileno(tmpfile());
    char text[8] = "";
    off_t offset = 2;
    SHOW(write(from, "abcdef", 6)), SHOW(copy_file_range(from, &offset, to, NULL, 3, 0)), SHOW(offset);
    SHOW(pread(to, text, 7, 0)), SHOW_TEXT(text);

    cpu_set_t allowed, one;
    SHOW(sched_getaffinity(0, sizeof allowed, &allowed)), SHOW(CPU_COUNT(&allowed));
    int first = 0;
    while (!CPU_ISSET(first, &allowed))
        first++;
    CPU_ZERO(&one);
    CPU_SET(first, &one), CPU_SET(700, &one), CPU_SET(CPU_SETSIZE, &one), SHOW(CPU_COUNT(&one)), CPU_CLR(700, &one);
    SHOW(sched_setaffinity(0, sizeof one, &one)), SHOW(sched_getaffinity(0, sizeof allowed, &allowed));
    SHOW(CPU_COUNT(&allowed)), SHOW(sched_getaffinity(0, 1, &allowed));

    SHOW(setregid(-1, getgid())), SHOW(setreuid(getuid(), -1));
}
