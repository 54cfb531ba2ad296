/* popen and pclose: a stream to or from a shell command. */
#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libc/stdio/stream.h"

enum { COMMAND_NOT_RUN = 127 };

/* POSIX asks that a command does not inherit the streams of earlier calls, or they would never end. */
static void close_other_pipes(void) {
    for (FILE *stream = __known_streams; stream; stream = stream->next_known)
        if (stream->child)
            close(stream->descriptor);
}

static _Noreturn void become_command(const char *command, int pipe_end, int standard_descriptor) {
    close_other_pipes();
    if (pipe_end == standard_descriptor)
        fcntl(pipe_end, F_SETFD, 0);
    else
        dup2(pipe_end, standard_descriptor);
    execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    _exit(COMMAND_NOT_RUN);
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
        child = fork();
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
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return status;
}
