/* The messages of <err.h>, sent to standard output. */
#include <err.h>
#include <errno.h>
#include <stddef.h>
#include <sysexits.h>
#include <unistd.h>

int main(void) {
    dup2(STDOUT_FILENO, STDERR_FILENO);
    warnx("%d left", 3);
    warnx(NULL);
    errno = EPERM;
    warn(NULL);
    errno = ENOENT;
    err(EX_NOINPUT, "cannot open %s", "it");
}
