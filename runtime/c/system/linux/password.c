/* Asking for a password without showing it. */
#include <fcntl.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

enum { LONGEST_PASSWORD = 1023 };

/* A byte at a time, so that what follows the line stays unread. Returns whether there was no error. */
static int read_line(int fd, char *line) {
    ssize_t count;
    size_t length = 0;
    for (char next; (count = read(fd, &next, 1)) == 1 && next != '\n';)
        if (length < LONGEST_PASSWORD)
            line[length++] = next;
    line[length] = '\0';
    return count >= 0;
}

char *getpass(const char *prompt) {
    static char password[LONGEST_PASSWORD + 1];
    int terminal = open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
    int input = terminal < 0 ? STDIN_FILENO : terminal, output = terminal < 0 ? STDERR_FILENO : terminal;
    struct termios before, quiet;
    int has_modes = tcgetattr(input, &before) == 0;
    if (has_modes) {
        quiet = before;
        quiet.c_lflag &= ~(ECHO | ISIG);
        tcsetattr(input, TCSAFLUSH, &quiet);
    }
    write(output, prompt, strlen(prompt));
    int is_read = read_line(input, password);
    if (has_modes) {
        write(output, "\n", 1);
        tcsetattr(input, TCSAFLUSH, &before);
    }
    if (terminal >= 0)
        close(terminal);
    return is_read ? password : NULL;
}
