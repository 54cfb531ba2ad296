/* Switching between stacks, a child on a stack of its own, and what a program can learn of its own code. */
#define _GNU_SOURCE
#include <execinfo.h>
#include <fenv.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "show.h"

static ucontext_t outer, inner, last;
static char stacks[3][1 << 16];

static int is_blocked(int number) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    return sigismember(&blocked, number);
}

static void generate(int a, int b, int c, int d, int e, int f, int g, int h, int i) {
    printf("%d %d %d %d %d %d %d %d %d %.1f\n", a, b, c, d, e, f, g, h, i, 0.5);
    fesetround(FE_UPWARD);
    for (double value = a; value < 4; value *= 1.5) {
        printf("%g, blocked %d, upward %d\n", value, is_blocked(SIGUSR1), fegetround() == FE_UPWARD);
        swapcontext(&inner, &outer);
    }
}

static void finish(void) {
    puts("without a link the program ends");
}

static void prepare(ucontext_t *context, char *stack, ucontext_t *link) {
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof *stacks - 3};
    context->uc_link = link;
}

static int child(void *status) {
    return *(int *)status;
}

static int find_own_code(struct dl_phdr_info *image, size_t size, void *address) {
    for (const ElfW(Phdr) *segment = image->dlpi_phdr; segment < image->dlpi_phdr + image->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && (size_t)address - image->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment->p_flags & PF_X ? 5 : 6;
    return 0;
}

__attribute__((noinline)) static void trace(void) {
    void *addresses[2];
    SHOW(backtrace(addresses, 2)), SHOW(addresses[1] == __builtin_return_address(0));
    char **lines = backtrace_symbols(addresses, 2);
    SHOW(strtoul(strrchr(lines[1], '[') + 1, NULL, 16) == (size_t)addresses[1]);
    free(lines);
}

int main(void) {
    trace(), SHOW(dl_iterate_phdr(find_own_code, trace));
    SHOW(sizeof(Elf32_Ehdr)), SHOW(sizeof(Elf64_Ehdr)), SHOW(sizeof(Elf64_Shdr)), SHOW(sizeof(Elf64_Chdr));
    SHOW(sizeof(Elf32_Rela)), SHOW(sizeof(Elf64_Sym)), SHOW(sizeof(Elf64_Vernaux)), SHOW(ELF64_R_INFO(3, R_X86_64_PLT32));

    int status = 7;
    waitpid(clone(child, stacks[2] + sizeof *stacks, SIGCHLD, &status), &status, 0), SHOW(WEXITSTATUS(status));

    static volatile int passes;
    getcontext(&outer);
    if (SHOW(++passes) < 3)
        setcontext(&outer);

    prepare(&inner, stacks[0], &outer), sigaddset(&inner.uc_sigmask, SIGUSR1);
    makecontext(&inner, (void (*)(void))generate, 9, 1, 2, 3, 4, 5, 6, 7, 8, -9);
    for (double sum = 0.25; sum < 5; sum++)
        SHOW(swapcontext(&outer, &inner)), printf("%g %d %d\n", sum, is_blocked(SIGUSR1), fegetround() == FE_UPWARD);
    prepare(&last, stacks[1], NULL), makecontext(&last, finish, 0), setcontext(&last);
    return 1;
}
