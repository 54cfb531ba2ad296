/* Runs lifted code, and turns its faults into values.
 *
 * A fault that is not a trap goes to the handler that the program had before its first call.
 */
#include <string.h>
#include <sys/mman.h>

#include "wasm/activation.h"

#define SIGNAL_STACK_BYTES ((size_t)128 << 10)

/* xnu must be told when a jump leaves the signal stack. machine.c does that, and in C output only `longjmp` can. */
#if defined __APPLE__ && defined BL_HAS_MODULE
#define MARK_EXIT setjmp
#define TAKE_EXIT longjmp
#else
#define MARK_EXIT _setjmp
#define TAKE_EXIT _longjmp
#endif

_Thread_local struct activation *__wasm_innermost;
static _Thread_local bool has_signal_stack;
static bool has_handlers;

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL};
#define FAULT_SIGNAL_COUNT (sizeof fault_signals / sizeof *fault_signals)
static struct sigaction earlier_actions[FAULT_SIGNAL_COUNT];

_Noreturn void __wasm_abandon(enum bootlift_status trap) {
    __wasm_innermost->status = trap;
    TAKE_EXIT(__wasm_innermost->exit, 1);
}

#ifndef __APPLE__
enum { KNOWS_EVERY_SENT_SIGNAL = true };

static bool was_sent(const siginfo_t *info, const void *context) {
    (void)context;
    return info->si_code <= 0 || info->si_code == SI_USER || info->si_code == SI_QUEUE;
}
#else
enum { KNOWS_EVERY_SENT_SIGNAL = false };

/* xnu gives a sent signal the code of a fault, so only the thread's way into the kernel tells. That misses a
   signal that came during a harmless page fault, and on arm64 an interrupt shows whatever came before it. */
static bool was_sent(const siginfo_t *info, const void *context) {
    (void)info;
#ifdef __x86_64__
    enum { LAST_PROCESSOR_EXCEPTION = 31 };
    return ((const ucontext_t *)context)->uc_mcontext->__es.__trapno > LAST_PROCESSOR_EXCEPTION;
#else
    enum { CLASS_SHIFT = 26, SYSTEM_CALL = 0x15 };
    return ((const ucontext_t *)context)->uc_mcontext->__es.__esr >> CLASS_SHIFT == SYSTEM_CALL;
#endif
}
#endif

/* A true fault happens again as soon as its handler returns, with every register as it was. */
static bool is_true_fault(const siginfo_t *info, const void *context) {
    if (was_sent(info, context))
        return false;
#ifdef __APPLE__
    static _Thread_local __typeof__(((ucontext_t *)0)->uc_mcontext->__ss) last_registers;
    const void *registers = &((const ucontext_t *)context)->uc_mcontext->__ss;
    if (memcmp(&last_registers, registers, sizeof last_registers) != 0) {
        memcpy(&last_registers, registers, sizeof last_registers);
        return false;
    }
#endif
    return true;
}

static void pass_on(int signal_number, siginfo_t *info, void *context) {
    size_t nth = 0;
    while (fault_signals[nth] != signal_number)
        nth++;
    const struct sigaction action = earlier_actions[nth], *earlier = &action;
    if (action.sa_flags & SA_RESETHAND)
        earlier_actions[nth].sa_handler = SIG_DFL;
    if (earlier->sa_handler == SIG_IGN && !is_true_fault(info, context))
        return;
    if (earlier->sa_handler == SIG_DFL || earlier->sa_handler == SIG_IGN) {
        /* A true fault happens again on return, and then ends the program. */
        sigaction(signal_number, earlier, NULL);
        if (!KNOWS_EVERY_SENT_SIGNAL || was_sent(info, context))
            raise(signal_number);
    } else if (earlier->sa_flags & SA_SIGINFO) {
        earlier->sa_sigaction(signal_number, info, context);
    } else {
        earlier->sa_handler(signal_number);
    }
}

static void handle_fault(int signal_number, siginfo_t *info, void *context) {
    if (__wasm_innermost && !was_sent(info, context))
        __wasm_catch_fault(signal_number, (uintptr_t)info->si_addr, context);
    pass_on(signal_number, info, context);
}

void *__wasm_map_stack(size_t bytes) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *area = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return area == MAP_FAILED ? NULL : area;
}

static bool prepare_process(void) {
    if (!__wasm_prepare_stack())
        return false;
    /* With SA_NODEFER the handler can leave by a jump that restores no signal mask. */
    struct sigaction action = {.sa_sigaction = handle_fault};
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigemptyset(&action.sa_mask);
    for (size_t nth = 0; nth < FAULT_SIGNAL_COUNT; nth++)
        sigaction(fault_signals[nth], &action, &earlier_actions[nth]);
    has_handlers = true;
    return true;
}

/* The handler needs a stack for when the module's is full. A fault that is blocked would end the program. */
static bool prepare_thread(void) {
    sigset_t faults;
    sigemptyset(&faults);
    for (size_t nth = 0; nth < FAULT_SIGNAL_COUNT; nth++)
        sigaddset(&faults, fault_signals[nth]);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);

    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || stack.ss_flags & SS_DISABLE) {
        stack = (stack_t){.ss_sp = __wasm_map_stack(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
        if (!stack.ss_sp || sigaltstack(&stack, NULL) != 0)
            return false;
    }
    has_signal_stack = true;
    return true;
}

enum bootlift_status __wasm_run(__wasm_adapter *adapter, void *code, const union bootlift_value *arguments,
                                union bootlift_value *results) {
    if ((!has_handlers && !prepare_process()) || (!has_signal_stack && !prepare_thread()))
        return BOOTLIFT_ERROR_OUT_OF_MEMORY;
    struct activation call = {adapter, code, arguments, results, __wasm_innermost, .status = BOOTLIFT_OK};
    call.stack_area = call.outer ? call.outer->stack_area : NULL;
    if (MARK_EXIT(call.exit) == 0) {
        __wasm_innermost = &call;
        __wasm_enter(&call);
    }
    __wasm_innermost = call.outer;
    return call.status;
}
