/* Pseudo-terminals, and the modes of a terminal. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pty.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "show.h"

static void read_until(int fd, char last) {
    for (char next = 0; next != last && read(fd, &next, 1) == 1;)
        printf(next < ' ' ? "<%d>" : "%c", next);
    puts(""), fflush(stdout);
}

int main(void) {
    char name[64], small[4];
    int master = posix_openpt(O_RDWR | O_NOCTTY), terminal, status;
    SHOW(grantpt(master)), SHOW(unlockpt(master)), SHOW(ptsname_r(master, small, sizeof small));
    SHOW(grantpt(open("/dev/null", O_RDONLY))), SHOW(unlockpt(-1));
    terminal = open(ptsname(master), O_RDWR | O_NOCTTY);
    SHOW(ttyname_r(terminal, name, sizeof name)), SHOW(strcmp(name, ptsname(master)));
    SHOW(ttyname_r(terminal, small, sizeof small)), SHOW(ttyname_r(-1, name, sizeof name));

    struct termios modes;
    SHOW(tcgetattr(terminal, &modes)), SHOW(modes.c_cc[VREPRINT]), SHOW(modes.c_lflag & (ECHOKE | ECHOPRT));
    SHOW(cfsetspeed(&modes, B230400)), SHOW(cfgetospeed(&modes)), SHOW(cfgetispeed(&modes));
    SHOW(tcflow(terminal, TCIOFF)), read_until(master, modes.c_cc[VSTOP]), SHOW(tcflow(terminal, 9));
    SHOW(tcsendbreak(terminal, 0)), SHOW(tcgetsid(terminal));

    pid_t child = forkpty(&master, name, &modes, &(struct winsize){.ws_row = 11, .ws_col = 77});
    if (child == 0) {
        struct winsize size;
        ioctl(STDIN_FILENO, TIOCGWINSZ, &size);
        dprintf(STDOUT_FILENO, "%d columns, leader %d\n", size.ws_col, tcgetsid(STDIN_FILENO) == getpid());
        dprintf(STDERR_FILENO, "got %s.", getpass("word:"));
        _exit(getchar());
    }
    read_until(master, ':'), write(master, "hidden\n", 7), read_until(master, '.'), write(master, "A\n", 2);
    waitpid(child, &status, 0), SHOW(WEXITSTATUS(status));
}
