/* Stops at each instruction of the library that has `run_all`, and has libgcc unwind from there. The caller's stack
 * pointer and preserved registers must always come out as they were at the call. gcc compiles this file. */
#define _GNU_SOURCE
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unwind.h>

#ifdef __x86_64__
static const int PRESERVED[] = {3, 6, 12, 13, 14, 15};
#else
static const int PRESERVED[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 72, 73, 74, 75, 76, 77, 78, 79};
#endif
enum { COUNT = sizeof PRESERVED / sizeof *PRESERVED };

long run_all(void);
long outside(long x) { return x + 1; }

static char *code, *code_end, *original;
static unsigned long expected[COUNT + 1], found[COUNT + 1], steps;

static long call(void);

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *unused) {
    if (_Unwind_GetRegionStart(context) != (_Unwind_Ptr)call)
        return _URC_NO_REASON;
    for (int i = 0; i < COUNT; i++)
        found[i] = _Unwind_GetGR(context, PRESERVED[i]);
    found[COUNT] = _Unwind_GetCFA(context);
    return _URC_NORMAL_STOP;
}

static void check(char *at) {
    memset(found, 0, sizeof found);
    _Unwind_Backtrace(visit, NULL);
    if (steps++ == 0)
        memcpy(expected, found, sizeof found);
    if (!found[COUNT] || memcmp(found, expected, sizeof found)) {
        printf("wrong at %#tx into the code\n", at - code);
        exit(1);
    }
}

static int find_code(struct dl_phdr_info *image, size_t size, void *unused) {
    for (int i = 0; i < image->dlpi_phnum && strstr(image->dlpi_name, "libshapes"); i++)
        if (image->dlpi_phdr[i].p_type == PT_LOAD && image->dlpi_phdr[i].p_flags & PF_X) {
            code = (char *)image->dlpi_addr + image->dlpi_phdr[i].p_vaddr;
            code_end = code + image->dlpi_phdr[i].p_memsz;
        }
    return 0;
}

#ifdef __x86_64__
enum { TRAP_FLAG = 0x100 };
static volatile int is_stepping;

static void stopped(int signal, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    char *at = (char *)registers[REG_RIP];
    registers[REG_EFL] = is_stepping ? registers[REG_EFL] | TRAP_FLAG : registers[REG_EFL] & ~TRAP_FLAG;
    if (at >= code && at < code_end)
        check(at);
}

static void start_stepping(void) { is_stepping = 1, raise(SIGTRAP); }
static void stop_stepping(void) { is_stepping = 0; }
#else
/* Every instruction becomes a breakpoint, which lasts until it is hit. */
static void stopped(int signal, siginfo_t *info, void *context) {
    char *at = (char *)((ucontext_t *)context)->uc_mcontext.pc;
    memcpy(at, original + (at - code), 4);
    __builtin___clear_cache(at, at + 4);
    check(at);
}

static void start_stepping(void) {
    char *page = (char *)((unsigned long)code & -4096);
    mprotect(page, code_end - page, PROT_READ | PROT_WRITE | PROT_EXEC);
    original = memcpy(malloc(code_end - code), code, code_end - code);
    for (char *at = code; at < code_end; at += 4)
        if (_Unwind_FindEnclosingFunction(at + 1))
            *(unsigned *)at = 0xd4200000;
    __builtin___clear_cache(code, code_end);
}

static void stop_stepping(void) { memcpy(code, original, code_end - code), __builtin___clear_cache(code, code_end); }
#endif

static long call(void) {
    start_stepping();
    long result = run_all();
    stop_stepping();
    return result;
}

int main(int argc, char **argv) {
    if (argc > 1)
        return printf("%ld\n", run_all()) < 0;
    dl_iterate_phdr(find_code, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = stopped, .sa_flags = SA_SIGINFO}, NULL);
    long result = call();
    printf("%ld\n", result);
    return steps < 300;
}
