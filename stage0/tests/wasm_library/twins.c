/* Two libraries made of twin.wat, in a program that has signal handlers and threads of its own. */
#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "left.h"
#include "right.h"

enum { PAGE = 65536 };
enum errand { PLAIN, ASK_FOR_TRAP, VISIT_RIGHT, OWN_FAULT, OTHER_THREAD };

static sigjmp_buf after_fault;
static volatile sig_atomic_t faults;
static char *volatile nowhere;

static void on_fault(int signal_number) {
    (void)signal_number;
    faults++;
    siglongjmp(after_fault, 1);
}

static void fault(void) {
    if (sigsetjmp(after_fault, 1) == 0)
        *nowhere = 0;
}

static void *expect_busy(void *unused) {
    assert(left_call_bump(NULL) == LEFT_ERROR_BUSY);
    assert(right_call_deep() == RIGHT_TRAP_STACK_EXHAUSTED);
    return unused;
}

static uint32_t left_hook(uint32_t errand) {
    uint32_t answer = 0;
    pthread_t thread;
    if (errand == ASK_FOR_TRAP) {
        left_trap();
        assert(left_call_hook(PLAIN, &answer) == LEFT_OK);
    } else if (errand == VISIT_RIGHT) {
        assert(right_call_stop() == RIGHT_TRAP_UNREACHABLE);
        assert(right_call_hook(PLAIN, &answer) == RIGHT_OK);
    } else if (errand == OWN_FAULT) {
        fault();
    } else if (errand == OTHER_THREAD) {
        assert(pthread_create(&thread, NULL, expect_busy, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
    return answer + 1;
}

/* Runs within both modules, and goes back into the first. */
static uint32_t right_hook(uint32_t errand) {
    (void)errand;
    assert(left_call_stop() == LEFT_TRAP_UNREACHABLE && left_call_deep() == LEFT_TRAP_STACK_EXHAUSTED);
    return 10;
}

static void pair(float a, uint64_t b, double *first, uint32_t *second) {
    *first = a * 2;
    *second = (uint32_t)(b >> 32);
}

static int unfinished;

/* The stack must never run out in here. */
static void use_stack(void) {
    volatile char room[8192];
    unfinished++;
    room[0] = 0;
    unfinished -= 1 + room[0];
}

static void instantiate(void) {
    struct left_imports imports = {.env__hook = left_hook, .env__pair = pair, .env__base = 16};
    assert(left_call_bump(NULL) == LEFT_ERROR_NOT_INSTANTIATED);
    assert(left_instantiate(&imports) == LEFT_ERROR_MISSING_IMPORT);
    imports._x__int = use_stack;
    assert(right_instantiate(&(struct right_imports){right_hook, pair, 32, use_stack}) == RIGHT_OK);
    assert(left_instantiate(&imports) == LEFT_OK && left_instantiate(&imports) == LEFT_OK);
}

static void check_state(void) {
    uint64_t count, size;
    assert(left_call_bump(&count) == LEFT_OK && count == 101);
    assert(*left_global_count() == 101 && *right_global_count() == 100);
    assert(left_bytes_second(&size)[8] == 101 && size == PAGE);
    assert(!memcmp(left_memory() + 16, "here", 4) && !memcmp(right_memory_range(32, 4), "here", 4));
    assert(!left_memory_range(PAGE - 3, 4) && !left_memory_range(1, UINT64_MAX));
    assert(left_call_grow(NULL) == LEFT_OK && left_memory_size() == 2 * PAGE && right_memory_size() == PAGE);

    double first;
    uint32_t second;
    assert(left_call_pair(1.25f, (uint64_t)9 << 32, &first, &second) == LEFT_OK);
    assert(first == 2.5 && second == 9);
}

static void check_traps(void) {
    uint32_t value = 77;
    assert(right_call_load(PAGE, &value) == RIGHT_TRAP_MEMORY_BOUNDS && value == 77);
    assert(left_call_hook(ASK_FOR_TRAP, NULL) == LEFT_TRAP_HOST);
    assert(left_call_hook(VISIT_RIGHT, &value) == LEFT_OK && value == 11);
    assert(left_call_hook(OTHER_THREAD, NULL) == LEFT_OK);
    assert(left_call_deep_in_host() == LEFT_TRAP_STACK_EXHAUSTED && unfinished == 0);
    assert(left_call_throw(1) == LEFT_TRAP_UNCAUGHT_EXCEPTION);
    assert(left_call_catch(&value) == LEFT_OK && value == 7);
    assert(faults == 0);
    fault();
    assert(left_call_hook(OWN_FAULT, NULL) == LEFT_OK && faults == 2);
    right_report(right_call_stop(), 1);
}

static void check_names(void) {
    enum left_status (*const functions[])(uint32_t *) = {
        left_call_a_x2Eb, left_call_a_x5Fx2Eb,   left_call__x2A_x2F_x20_x22_xC3_xA9_x5C_x00_x0A,
        left_call_,       left_call_instantiate,
    };
    for (uint32_t nth = 0, value; nth < sizeof functions / sizeof *functions; nth++)
        assert(functions[nth](&value) == LEFT_OK && value == nth + 1);
}

int main(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, NULL);
    instantiate();
    check_state();
    check_traps();
    check_names();
    puts("checked");
    return 0;
}
