/* Running shell commands: system, and popen with its stream to or from the command.
   They use vfork, since the program's fork handlers must not run. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libc/stdio/stream.h"

#define SHELL "/bin/sh"
enum { COMMAND_NOT_RUN = 127 };

static _Noreturn void become_shell(const char *command) {
    execve(SHELL, (char *[]){"sh", "-c", (char *)command, NULL}, environ);
    _exit(COMMAND_NOT_RUN);
}

static int wait_for(pid_t child) {
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return status;
}

/* While a command runs, the keyboard's signals are its own, and no handler may collect its status. The
   actions belong to the process, so the first of several concurrent calls saves them for the last. */
static struct {
    int running;
    struct sigaction interrupt, quit;
} keyboard;

static void restore_keyboard(void) {
    sigaction(SIGINT, &keyboard.interrupt, NULL);
    sigaction(SIGQUIT, &keyboard.quit, NULL);
}

static void count_command(int change) {
    struct sigaction ignore = {.sa_handler = SIG_IGN};
    __lock(KEYBOARD_LOCK);
    if (keyboard.running == 0) {
        sigaction(SIGINT, &ignore, &keyboard.interrupt);
        sigaction(SIGQUIT, &ignore, &keyboard.quit);
    }
    keyboard.running += change;
    if (keyboard.running == 0)
        restore_keyboard();
    __unlock(KEYBOARD_LOCK);
}

int system(const char *command) {
    if (!command)
        return access(SHELL, X_OK) == 0;
    sigset_t children, blocked_before;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, &blocked_before);
    count_command(1);
    pid_t child = vfork();
    if (child == 0) {
        restore_keyboard();
        sigprocmask(SIG_SETMASK, &blocked_before, NULL);
        become_shell(command);
    }
    int status = child < 0 ? -1 : wait_for(child);
    count_command(-1);
    sigprocmask(SIG_SETMASK, &blocked_before, NULL);
    return status;
}

/* POSIX asks that a command does not inherit the streams of earlier calls, or they would never end.
   A stream that another thread was closing may still show the number that `pipe_end` has now. */
static void close_other_pipes(int pipe_end) {
    for (FILE *stream = __known_streams; stream; stream = stream->next_known)
        if (stream->child && stream->descriptor != pipe_end)
            close(stream->descriptor);
}

static _Noreturn void become_command(const char *command, int pipe_end, int standard_descriptor) {
    close_other_pipes(pipe_end);
    if (pipe_end == standard_descriptor)
        fcntl(pipe_end, F_SETFD, 0);
    else
        dup2(pipe_end, standard_descriptor);
    become_shell(command);
}

FILE *popen(const char *command, const char *mode) {
    if ((*mode != 'r' && *mode != 'w') || (mode[1] && mode[1] != 'e')) {
        errno = EINVAL;
        return NULL;
    }
    bool reading = *mode == 'r';
    FILE *stream = __stream_create(reading ? O_RDONLY : O_WRONLY);
    if (!stream)
        return NULL;
    int ends[2];
    pid_t child = -1;
    if (pipe2(ends, O_CLOEXEC) == 0) {
        int their_end = ends[reading ? 1 : 0];
        stream->descriptor = ends[reading ? 0 : 1];
        child = vfork();
        if (child == 0)
            become_command(command, their_end, reading ? STDOUT_FILENO : STDIN_FILENO);
        close(their_end);
    }
    if (child < 0) {
        fclose(stream);
        return NULL;
    }
    stream->child = child;
    if (mode[1] != 'e')
        fcntl(stream->descriptor, F_SETFD, 0);
    return stream;
}

int pclose(FILE *stream) {
    pid_t child = stream->child;
    fclose(stream);
    if (!child) {
        errno = ECHILD;
        return -1;
    }
    return wait_for(child);
}
