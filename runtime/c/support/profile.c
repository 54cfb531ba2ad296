/* Writes the counts of a program that was built with --profile. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* One write in append mode, so that runs at the same time do not mix. */
void __append_profile(const void *counts, size_t size) {
    static const char complaint[] = "warning: cannot write the profile\n";
    const char *path = getenv("BOOTLIFT_PROFILE");
    int file = open(path && *path ? path : "bootlift.profile", O_WRONLY | O_CREAT | O_APPEND, 0666);
    if (file < 0 || write(file, counts, size) != (ssize_t)size)
        write(STDERR_FILENO, complaint, sizeof complaint - 1);
    if (file >= 0)
        close(file);
}
