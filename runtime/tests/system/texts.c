/* The string functions that are not vector code, and the names of errors and signals. */
#include <signal.h>
#include <stdlib.h>
#include <strings.h>

#include "show.h"

int main(void) {
    char line[] = ",,one, two;;three,", fields[] = "a::b", buffer[16] = "ab", *rest = fields;
    for (char *word = strtok(line, ", ;"); word; word = strtok(NULL, ", ;"))
        SHOW_TEXT(word);
    SHOW(strtok(NULL, ",") == NULL);
    while (rest)
        SHOW_TEXT(strsep(&rest, ":"));
    SHOW_TEXT(strcat(buffer, "cd"));
    SHOW_TEXT(strncat(buffer, "efgh", 2));
    SHOW_TEXT(strndup(buffer, 3));
    SHOW_TEXT(strdup(buffer));
    SHOW(stpncpy(buffer, "xy", 5) - buffer);
    SHOW(strxfrm(buffer, "collate", sizeof buffer));
    SHOW(strcoll(buffer, "Collate") > 0);
    for (int bits = -2; bits < 5; bits++)
        SHOW(ffs(bits));

    for (int error = -1; error <= ELOOP; error++)
        SHOW_TEXT(strerror(error));
    SHOW_TEXT(strerror(9999));
    SHOW(strerror_r(EPERM, buffer, sizeof buffer));
    SHOW_TEXT(buffer);
    SHOW(strerror_r(EBUSY + 1, buffer, sizeof buffer));
    SHOW_TEXT(buffer);
    for (int number = 0; number <= NSIG; number += number < 31 ? 1 : 17)
        SHOW_TEXT(strsignal(number));
}
