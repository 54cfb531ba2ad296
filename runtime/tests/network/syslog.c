/* Messages to a log socket of the test's own. */
#include "private.h"

#include <errno.h>
#include <sys/un.h>
#include <syslog.h>

static int open_log(int type) {
    struct sockaddr_un place = {AF_UNIX, "/dev/log"};
    int fd = socket(AF_UNIX, type, 0);
    unlink(place.sun_path);
    REQUIRE(bind(fd, (void *)&place, sizeof place) == 0);
    return fd;
}

/* Leaves out the time and the process's number, after checking their form. */
static void print_messages(int fd) {
    char text[4096], own[32];
    sprintf(own, "[%d]", getpid());
    for (ssize_t size; (size = recv(fd, text, sizeof text - 1, MSG_DONTWAIT)) > 0;) {
        int priority, start = 0, end = 0;
        text[size] = '\0';
        sscanf(text, "<%d>%n%*3[A-Za-z] %*d %*2d:%*2d:%*2d %n", &priority, &start, &end);
        char *process = strstr(text, own);
        printf("%d, time of %d, %.*s", priority, end - start, process ? (int)(process - text - end) : 60, text + end);
        printf("%s%s, %zu bytes more\n", process ? "[us]" : "", process ? process + strlen(own) : "", size - strlen(text));
        if (size > 1000)
            printf("in all %zd\n", size);
    }
}

int main(void) {
    enter_private_machine();
    syslog(LOG_ERR, "nobody listens");
    int log = open_log(SOCK_DGRAM);
    syslog(LOG_INFO, "plain %d", 1);
    openlog("test", LOG_PID | LOG_NDELAY, LOG_DAEMON);
    errno = ENOENT;
    syslog(LOG_ERR, "%m"), syslog(LOG_LOCAL3 | LOG_DEBUG, "other facility");
    printf("%#x", setlogmask(LOG_UPTO(LOG_WARNING))), printf(" %#x\n", setlogmask(0));
    syslog(LOG_NOTICE, "masked"), syslog(LOG_WARNING, "passes");
    print_messages(log);

    close(log);
    log = open_log(SOCK_DGRAM);
    openlog(NULL, 0, LOG_MAIL);
    syslog(LOG_CRIT, "restarted"), syslog(LOG_CRIT, "%03000d", 7);
    fflush(stdout), dup2(STDOUT_FILENO, STDERR_FILENO);
    openlog("loud", LOG_PERROR, LOG_USER);
    syslog(LOG_ERR, "twice"), syslog(LOG_ERR, "ends a line\n");
    print_messages(log);

    closelog();
    log = open_log(SOCK_STREAM);
    listen(log, 1);
    openlog("stream", 0, LOG_USER);
    syslog(LOG_ERR, "ends with a null");
    print_messages(accept(log, NULL, NULL));
}
