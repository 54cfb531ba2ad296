/* Runs lifted code on a stack of its own, and turns its faults into values.
 *
 * Three kinds of fault are traps: a trap instruction, an access to the memory's reservation, and an access to
 * the guard below the stack. Any other goes to the handler that the program had before its first call.
 */
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#include "system/system.h"
#include "wasm/module.h"
#ifdef __aarch64__
#include "wasm/aarch64/trap.h"
#else
#include "wasm/x86_64/trap.h"
#endif

#define STACK_BYTES ((size_t)64 << 20)
/* Lifted code touches every page of a large frame. The guard is this wide for imports, which may not. */
#define GUARD_BYTES ((size_t)1 << 20)
#define SIGNAL_STACK_BYTES ((size_t)128 << 10)

/* A call into the module that has not ended. */
struct activation {
    __wasm_adapter *adapter;
    void *code;
    const union bootlift_value *arguments;
    union bootlift_value *results;
    struct activation *outer;
    volatile enum bootlift_status status;
    jmp_buf exit;
};

static _Thread_local struct activation *innermost;
static _Thread_local bool has_signal_stack;

/* The guard, and above it the stack. */
static char *stack_area;

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL};
#define FAULT_SIGNAL_COUNT (sizeof fault_signals / sizeof *fault_signals)
static struct sigaction earlier_actions[FAULT_SIGNAL_COUNT];

static _Noreturn void unwind(enum bootlift_status trap, uintptr_t pc, uintptr_t frame) {
    uintptr_t low = (uintptr_t)stack_area + GUARD_BYTES;
    __wasm_record_backtrace(pc, frame, low, low + STACK_BYTES, (uintptr_t)innermost->adapter);
    innermost->status = trap;
    _longjmp(innermost->exit, 1);
}

__attribute__((noinline)) _Noreturn void bootlift_raise(enum bootlift_status trap) {
    if (!innermost)
        bootlift_fail(trap);
    uintptr_t *record = __builtin_frame_address(0);
    unwind(trap, record[1] - 1, record[0]);
}

static enum bootlift_status trap_instruction(const uint8_t *code) {
    enum { LAST = BOOTLIFT_TRAP_INVALID_CONVERSION - BOOTLIFT_TRAP_UNREACHABLE };
    unsigned number = trap_number(code);
    return number <= LAST ? BOOTLIFT_TRAP_UNREACHABLE + number : BOOTLIFT_OK;
}

static enum bootlift_status classify(int signal_number, uintptr_t address, uintptr_t pc) {
    if (signal_number == SIGILL)
        return trap_instruction((const uint8_t *)pc);
    if (address - (uintptr_t)stack_area < GUARD_BYTES)
        return BOOTLIFT_TRAP_STACK_EXHAUSTED;
    return __wasm_memory_reserves(address) ? BOOTLIFT_TRAP_MEMORY_BOUNDS : BOOTLIFT_OK;
}

static bool was_sent(const siginfo_t *info) {
    return info->si_code <= 0;
}

static void pass_on(int signal_number, siginfo_t *info, void *context) {
    size_t nth = 0;
    while (fault_signals[nth] != signal_number)
        nth++;
    const struct sigaction *earlier = &earlier_actions[nth];
    if (earlier->sa_handler == SIG_IGN && was_sent(info))
        return;
    if (earlier->sa_handler == SIG_DFL || earlier->sa_handler == SIG_IGN) {
        /* A true fault happens again on return, and then ends the program. */
        sigaction(signal_number, earlier, NULL);
        if (was_sent(info))
            raise(signal_number);
    } else if (earlier->sa_flags & SA_SIGINFO) {
        earlier->sa_sigaction(signal_number, info, context);
    } else {
        earlier->sa_handler(signal_number);
    }
}

static void handle_fault(int signal_number, siginfo_t *info, void *context) {
    if (innermost && !was_sent(info)) {
        struct __fault fault = __fault_context(context);
        enum bootlift_status trap = classify(signal_number, (uintptr_t)info->si_addr, fault.pc);
        if (trap != BOOTLIFT_OK)
            unwind(trap, fault.pc, fault.fp);
    }
    pass_on(signal_number, info, context);
}

static void *map_stack(size_t bytes) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *area = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return area == MAP_FAILED ? NULL : area;
}

static bool prepare_process(void) {
    char *area = map_stack(GUARD_BYTES + STACK_BYTES);
    if (!area || mprotect(area, GUARD_BYTES, PROT_NONE) != 0)
        return false;
    stack_area = area;
    /* With SA_NODEFER the handler can leave by a jump that restores no signal mask. */
    struct sigaction action = {.sa_sigaction = handle_fault};
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigemptyset(&action.sa_mask);
    for (size_t nth = 0; nth < FAULT_SIGNAL_COUNT; nth++)
        sigaction(fault_signals[nth], &action, &earlier_actions[nth]);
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
        stack = (stack_t){.ss_sp = map_stack(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
        if (!stack.ss_sp || sigaltstack(&stack, NULL) != 0)
            return false;
    }
    has_signal_stack = true;
    return true;
}

static void enter(void *argument) {
    struct activation *call = argument;
    call->adapter(call->code, call->arguments, call->results);
}

enum bootlift_status __wasm_run(__wasm_adapter *adapter, void *code, const union bootlift_value *arguments,
                                union bootlift_value *results) {
    if ((!stack_area && !prepare_process()) || (!has_signal_stack && !prepare_thread()))
        return BOOTLIFT_ERROR_OUT_OF_MEMORY;
    struct activation call = {adapter, code, arguments, results, .outer = innermost, .status = BOOTLIFT_OK};
    if (_setjmp(call.exit) == 0) {
        innermost = &call;
        if (call.outer)
            enter(&call);
        else
            __call_on_stack(stack_area + GUARD_BYTES + STACK_BYTES, enter, &call);
    }
    innermost = call.outer;
    return call.status;
}
