/* The names of errors and signals, in the words that scripts and people expect of a Linux program. */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "system/string/errors.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char *const signal_texts[] = {
    [SIGHUP] = "Hangup",
    [SIGINT] = "Interrupt",
    [SIGQUIT] = "Quit",
    [SIGILL] = "Illegal instruction",
    [SIGTRAP] = "Trace/breakpoint trap",
    [SIGABRT] = "Aborted",
    [SIGBUS] = "Bus error",
    [SIGFPE] = "Floating point exception",
    [SIGKILL] = "Killed",
    [SIGUSR1] = "User defined signal 1",
    [SIGSEGV] = "Segmentation fault",
    [SIGUSR2] = "User defined signal 2",
    [SIGPIPE] = "Broken pipe",
    [SIGALRM] = "Alarm clock",
    [SIGTERM] = "Terminated",
    [SIGCHLD] = "Child exited",
    [SIGCONT] = "Continued",
    [SIGSTOP] = "Stopped (signal)",
    [SIGTSTP] = "Stopped",
    [SIGTTIN] = "Stopped (tty input)",
    [SIGTTOU] = "Stopped (tty output)",
    [SIGURG] = "Urgent I/O condition",
    [SIGXCPU] = "CPU time limit exceeded",
    [SIGXFSZ] = "File size limit exceeded",
    [SIGVTALRM] = "Virtual timer expired",
    [SIGPROF] = "Profiling timer expired",
    [SIGWINCH] = "Window changed",
    [SIGIO] = "I/O possible",
    [SIGSYS] = "Bad system call",
#ifdef __APPLE__
    [SIGEMT] = "EMT trap",
    [SIGINFO] = "Information request",
#else
    [SIGSTKFLT] = "Stack fault",
    [SIGPWR] = "Power failure",
#endif
};

enum { NUMBERED_SIZE = sizeof "Real-time signal -2147483648" };

static char *with_number_in(char buffer[NUMBERED_SIZE], const char *prefix, int number) {
    char *start = buffer + NUMBERED_SIZE - 1;
    *start = '\0';
    unsigned rest = number < 0 ? -(unsigned)number : (unsigned)number;
    do
        *--start = '0' + rest % 10;
    while (rest /= 10);
    if (number < 0)
        *--start = '-';
    size_t length = strlen(prefix);
    return memcpy(start - length, prefix, length);
}

/* The result lasts until this thread's next call. */
static char *with_number(const char *prefix, int number) {
    static _Thread_local char buffer[NUMBERED_SIZE];
    return with_number_in(buffer, prefix, number);
}

char *strerror(int error) {
    return __known_error_message(error) ?: with_number(UNKNOWN_ERROR, error);
}

/* POSIX's strerror_r, under the name that it has in objects built against glibc. */
int __xpg_strerror_r(int error, char *buffer, size_t size) {
    char unknown[NUMBERED_SIZE];
    const char *message = __known_error_message(error) ?: with_number_in(unknown, UNKNOWN_ERROR, error);
    int fits = memccpy(buffer, message, '\0', size) != NULL;
    if (!fits && size)
        buffer[size - 1] = '\0';
    if (!__known_error_message(error))
        return EINVAL;
    return fits ? 0 : ERANGE;
}

char *strerror_r(int error, char *buffer, size_t size) {
    if (__known_error_message(error) || !size)
        return strerror(error);
    __xpg_strerror_r(error, buffer, size);
    return buffer;
}

char *strsignal(int number) {
#ifdef SIGRTMIN
    if (number >= SIGRTMIN && number <= SIGRTMAX)
        return with_number("Real-time signal ", number - SIGRTMIN);
#endif
    if (number > 0 && (size_t)number < COUNT(signal_texts))
        return (char *)signal_texts[number];
    return with_number("Unknown signal ", number);
}
