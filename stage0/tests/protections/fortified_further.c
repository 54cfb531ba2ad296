// Overflows whose object is some way off, and a jump that only looks like one into a dead frame.
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const char *volatile text = "more than the eight bytes that fit";
static char *volatile kept;
static sigjmp_buf before_signal;
static stack_t stack;

static inline void put(char *buffer) { kept = strcpy(buffer, text); }

static void leave(int signal) { siglongjmp(before_signal, signal); }

__attribute__((noinline)) static void leave_own_signal_stack(void) {
    static struct sigaction action = {.sa_handler = leave, .sa_flags = SA_ONSTACK};
    char room[65536];
    stack.ss_sp = room, stack.ss_size = sizeof room;
    sigaltstack(&stack, NULL);
    sigaction(SIGUSR1, &action, NULL);
    if (!sigsetjmp(before_signal, 1)) raise(SIGUSR1);
}

int main(int count, char **words) {
    static char buffer[8];
    switch (words[count - 1][0]) {
    case 'h': put(buffer); break;
    case 'a': kept = strcpy(aligned_alloc(8, 8), text); break;
    case 'r': kept = strcpy(reallocarray(NULL, 2, 4), text); break;
    default: leave_own_signal_stack();
    }
    _Exit(0);
}
