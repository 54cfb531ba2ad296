/* Messages to the log daemon's socket, in the form "<priority>Jan  2 03:04:05 name[pid]: text". */
#define _GNU_SOURCE
#include <fcntl.h>
#include <paths.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#include "system/lock.h"
#include "system/unix/kernel.h"

enum { LONGEST_NAME = 64, HEADER_SIZE = 128, USUAL_TEXT_SIZE = 1024, CLOSED = 0 };

/* Under LOG_LOCK. The name is a copy, so its owner need not keep it. */
static struct {
    char name[LONGEST_NAME + 1];
    int options, facility, fd, socket_type;
} journal = {.facility = LOG_USER};

static int wanted_levels = LOG_UPTO(LOG_DEBUG);

static void disconnect(void) {
    if (journal.socket_type != CLOSED)
        KERNEL(close, journal.fd);
    journal.socket_type = CLOSED;
}

static long connect_as(int type) {
    struct sockaddr_un address = {AF_UNIX};
    strcpy(address.sun_path, _PATH_LOG);
    journal.fd = KERNEL(socket, AF_UNIX, type | SOCK_CLOEXEC, 0);
    if (journal.fd < 0)
        return journal.fd;
    journal.socket_type = type;
    long answer = KERNEL(connect, journal.fd, &address, sizeof address);
    if (answer < 0)
        disconnect();
    return answer;
}

static bool ensure_connection(void) {
    if (journal.socket_type == CLOSED && connect_as(SOCK_DGRAM) == -EPROTOTYPE)
        connect_as(SOCK_STREAM);
    return journal.socket_type != CLOSED;
}

/* Tries twice, since the daemon may have been restarted. On a stream a null ends the message. */
static bool deliver(const char *message, size_t length) {
    for (int i = 0; i < 2 && ensure_connection(); i++) {
        size_t size = length + (journal.socket_type == SOCK_STREAM);
        if (KERNEL(sendto, journal.fd, message, size, MSG_NOSIGNAL, NULL, 0) >= 0)
            return true;
        disconnect();
    }
    return false;
}

static void write_line(int fd, char *start, char *end, char *ending) {
    struct iovec parts[] = {{start, end - start}, {ending, strlen(ending)}};
    KERNEL(writev, fd, parts, 2);
}

static void write_to_console(char *start, char *end) {
    long fd = KERNEL(openat, AT_FDCWD, _PATH_CONSOLE, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    if (fd >= 0) {
        write_line(fd, start, end, "\r\n");
        KERNEL(close, fd);
    }
}

/* Returns the header's length, and sets `name_offset`. */
static int format_header(char header[HEADER_SIZE], int priority, int *name_offset) {
    time_t now = time(NULL);
    if (!(priority & LOG_FACMASK))
        priority |= journal.facility;
    char *next = header + sprintf(header, "<%d>", priority);
    next += strftime(next, sizeof "Jan  2 03:04:05 ", "%b %e %T ", localtime_r(&now, &(struct tm){0}));
    *name_offset = next - header;
    next += sprintf(next, "%.*s", LONGEST_NAME, *journal.name ? journal.name : getprogname());
    if (journal.options & LOG_PID)
        next += sprintf(next, "[%d]", getpid());
    return stpcpy(next, ": ") - header;
}

/* There is room for a header before `text`. */
static void record(int priority, char *text) {
    char header[HEADER_SIZE], *end = text + strlen(text);
    int name_offset;
    __lock(LOG_LOCK);
    int header_length = format_header(header, priority, &name_offset);
    char *message = memcpy(text - header_length, header, header_length);
    if (journal.options & LOG_PERROR)
        write_line(STDERR_FILENO, message + name_offset, end, end[-1] == '\n' ? "" : "\n");
    if (!deliver(message, end - message) && journal.options & LOG_CONS)
        write_to_console(message + name_offset, end);
    __unlock(LOG_LOCK);
}

/* A long text is cut short only if there is no memory for it. */
void vsyslog(int priority, const char *format, va_list arguments) {
    if (!(setlogmask(0) & LOG_MASK(LOG_PRI(priority))))
        return;
    int error = errno;
    char usual[HEADER_SIZE + USUAL_TEXT_SIZE];
    va_list again;
    va_copy(again, arguments);
    long length = vsnprintf(usual + HEADER_SIZE, USUAL_TEXT_SIZE, format, arguments);
    char *large = length >= USUAL_TEXT_SIZE ? malloc(HEADER_SIZE + length + 1) : NULL;
    errno = error; /* for %m */
    if (large)
        vsnprintf(large + HEADER_SIZE, length + 1, format, again);
    va_end(again);
    if (length >= 0)
        record(priority & (LOG_FACMASK | LOG_PRIMASK), (large ?: usual) + HEADER_SIZE);
    free(large);
    errno = error;
}

void syslog(int priority, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsyslog(priority, format, arguments);
    va_end(arguments);
}

void openlog(const char *name, int options, int facility) {
    __lock(LOG_LOCK);
    if (name)
        strncpy(journal.name, name, LONGEST_NAME);
    journal.options = options;
    if (!(facility & ~LOG_FACMASK))
        journal.facility = facility;
    if (options & LOG_NDELAY)
        ensure_connection();
    __unlock(LOG_LOCK);
}

void closelog(void) {
    __lock(LOG_LOCK);
    disconnect();
    *journal.name = '\0';
    __unlock(LOG_LOCK);
}

int setlogmask(int levels) {
    return levels ? __atomic_exchange_n(&wanted_levels, levels, __ATOMIC_RELAXED)
                  : __atomic_load_n(&wanted_levels, __ATOMIC_RELAXED);
}
