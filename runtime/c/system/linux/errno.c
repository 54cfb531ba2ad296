/* errno, and the system call that a program makes by number. */
#include <unistd.h>

#include "system/unix/thread.h"

int *__errno_location(void) {
    return &current_thread()->error;
}

long __posix_result(long answer) {
    if (!is_failure(answer))
        return answer;
    current_thread()->error = -answer;
    return -1;
}

long syscall(long number, ...) {
    long word[6];
    va_list rest;
    va_start(rest, number);
    for (int i = 0; i < 6; i++)
        word[i] = va_arg(rest, long);
    va_end(rest);
    return __posix_result(call_kernel_6(number, word[0], word[1], word[2], word[3], word[4], word[5]));
}
