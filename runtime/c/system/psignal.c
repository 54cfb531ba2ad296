/* Describing a signal on standard error. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

void psignal(int number, const char *prefix) {
    int has_prefix = prefix && *prefix;
    fprintf(stderr, "%s%s%s\n", has_prefix ? prefix : "", has_prefix ? ": " : "", strsignal(number));
}

void psiginfo(const siginfo_t *info, const char *prefix) {
    psignal(info->si_signo, prefix);
}
