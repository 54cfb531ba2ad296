/* Signal handlers, masks and stacks, and non-local jumps. */
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "show.h"

/* qemu keeps the very last signals for itself. */
#define HIGH_SIGNAL (SIGRTMAX - 4)

static volatile sig_atomic_t caught;
static sigjmp_buf recovery;
static char alternate[1 << 16];
static void *volatile fault_address;

static void count(int number) {
    caught += number;
}

static int is_blocked(int number) {
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, number);
}

static void try_masks(void) {
    SHOW(signal(SIGUSR1, count) == SIG_DFL);
    SHOW(signal(SIGKILL, count));
    SHOW(raise(SIGUSR1) + kill(getpid(), SIGUSR1));
    SHOW(caught);

    sigset_t set, old, pending;
    sigemptyset(&set);
    SHOW(sigaddset(&set, 0));
    SHOW(sigaddset(&set, SIGUSR1) + sigaddset(&set, HIGH_SIGNAL) + sigprocmask(SIG_BLOCK, &set, &old));
    raise(SIGUSR1);
    sigpending(&pending);
    SHOW(sigismember(&pending, SIGUSR1));
    SHOW(sigsuspend(&old));
    SHOW(caught);
    int number;
    raise(HIGH_SIGNAL);
    SHOW(sigwait(&set, &number) ? -1 : number);

    struct sigaction once = {.sa_handler = count, .sa_flags = SA_RESETHAND};
    sigaction(SIGUSR2, &once, NULL);
    raise(SIGUSR2);
    sigaction(SIGUSR2, NULL, &once);
    SHOW(once.sa_handler == SIG_DFL);

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    SHOW(pause());
    alarm(0);
}

static void recover(int number, siginfo_t *info, void *context) {
    stack_t stack;
    sigaltstack(NULL, &stack);
    fault_address = info->si_addr;
    caught = info->si_code * 10 + stack.ss_flags;
    siglongjmp(recovery, number);
}

static void try_fault(int save_mask) {
    volatile char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sigsetjmp(recovery, save_mask) == 0)
        page[5] = 1;
    SHOW((char *)fault_address - page);
    SHOW(caught);
    SHOW(is_blocked(SIGSEGV));
}

static jmp_buf target;

static long descend(int depth, int value) {
    volatile long kept = depth;
    if (depth == 0)
        longjmp(target, value);
    return depth < 0 ? 0 : descend(depth - 1, value) * 3 + kept;
}

static int jump_with(int value) {
    switch (setjmp(target)) {
    case 0: return descend(20, value);
    case 1: return 1;
    case -5: return -5;
    default: return 99;
    }
}

/* The values live across the jump, in the registers that longjmp must restore. */
static void try_jumps(long a) {
    int (*volatile jump)(int) = jump_with;
    long b = a * jump(0), c = b + jump(-5), d = c * jump(7), e = d - jump(1), f = e ^ jump(-5);
    printf("%ld %ld %ld %ld %ld %ld %d\n", a, b, c, d, e, f, jump(0));
}

int main(int argc, char **argv) {
    try_masks();
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    struct sigaction action = {.sa_sigaction = recover, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);
    try_fault(1);
    try_fault(0);
    try_jumps(argc + 10);
}
