/* Uses all of bootlift.h on embedding.wat. */
#include <assert.h>
#include <bootlift.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 65536 };

/* What touching a protected page raises. */
#ifdef __APPLE__
enum { FAULT_SIGNAL = SIGBUS };
#else
enum { FAULT_SIGNAL = SIGSEGV };
#endif

const struct bootlift_limits bootlift_import_env__memory = {2, 3};
struct bootlift_table bootlift_import_env__table = {{3, BOOTLIFT_UNLIMITED}};
uint64_t bootlift_import_env__counter = 40;
uint32_t bootlift_import_env__base = 1000;

static union bootlift_value results[3];
static char *volatile own_page;
static volatile int own_faults;

static const struct bootlift_export *find(const char *name) {
    return bootlift_find(name, strlen(name));
}

static enum bootlift_status call(const char *name, uint32_t first, uint32_t second) {
    return bootlift_call(find(name), (union bootlift_value[]){{.i32 = first}, {.i32 = second}}, results);
}

void bootlift_import_env__three$20results(uint32_t number, union bootlift_value *three) {
    three[0].i32 = number + 1;
    three[1].f64 = number / 2.0;
    three[2].i64 = (uint64_t)number << 40;
}

/* The innermost call traps, and each of the others adds the byte 'p'. */
uint32_t bootlift_import_env__call_back(uint32_t depth) {
    enum bootlift_status status = call("nest", depth - 1, 0);
    assert(status == (depth == 1 ? BOOTLIFT_TRAP_MEMORY_BOUNDS : BOOTLIFT_OK));
    return depth == 1 ? 0 : results[0].i32;
}

void bootlift_import_env__stop(void) {
    bootlift_raise(BOOTLIFT_TRAP_HOST);
}

void bootlift_import_env__touch(void) {
    *own_page = 1;
}

static void on_own_fault(int signal_number) {
    own_faults += signal_number == FAULT_SIGNAL;
    mprotect(own_page, 1, PROT_READ | PROT_WRITE);
}

static void check_exports(void) {
    assert(!find("coun") && !find("counts") && !find(""));
    assert(call("missing", 0, 0) == BOOTLIFT_ERROR_NOT_A_FUNCTION);
    assert(call("ratio", 0, 0) == BOOTLIFT_ERROR_NOT_A_FUNCTION);
    assert(!strcmp(find("indirect")->params, "ii") && !strcmp(find("indirect")->results, "iFI"));
    assert(find("ratio")->kind == BOOTLIFT_GLOBAL && *(float *)find("ratio")->address == 1.5f);
    assert(*(uint32_t *)find("copy")->address == 1000);
    assert(call("count", 0, 0) == BOOTLIFT_OK && bootlift_import_env__counter == 42);
}

static void check_memory(void) {
    assert(bootlift_memory_size == 2 * PAGE && !memcmp(bootlift_memory + 1000, "placed", 6));
    assert(bootlift_memory_range(2 * PAGE - 4, 4) && !bootlift_memory_range(2 * PAGE - 3, 4));
    assert(!bootlift_memory_range(1, UINT64_MAX));
    assert(call("grow", 1, 0) == BOOTLIFT_OK && results[0].i32 == 2 && bootlift_memory_size == 3 * PAGE);
    assert(call("grow", 1, 0) == BOOTLIFT_OK && results[0].i32 == UINT32_MAX);

    /* Copies and fills that are written out still trap before they write. */
    uint8_t *last = bootlift_memory + 3 * PAGE - 23, zeros[23] = {0};
    assert(call("copy 24", 3 * PAGE - 23, 1000) == BOOTLIFT_TRAP_MEMORY_BOUNDS);
    assert(call("fill 24", 3 * PAGE - 23, 7) == BOOTLIFT_TRAP_MEMORY_BOUNDS);
    assert(call("fill 24", UINT32_MAX - 7, 7) == BOOTLIFT_TRAP_MEMORY_BOUNDS);
    assert(!memcmp(last, zeros, sizeof zeros) && bootlift_memory[0] == 0);
}

static void check_tables(void) {
    bootlift_ref reference;
    assert(bootlift_table_set(find("shared"), 2, (bootlift_ref)&reference) == BOOTLIFT_OK);
    assert(call("element", 2, 0) == BOOTLIFT_OK && results[0].ref == (bootlift_ref)&reference);
    assert(bootlift_table_get(find("shared"), 3, &reference) == BOOTLIFT_TRAP_TABLE_BOUNDS);

    assert(call("indirect", 1, 5) == BOOTLIFT_TRAP_NULL_ELEMENT);
    assert(bootlift_table_get(find("functions"), 0, &reference) == BOOTLIFT_OK);
    assert(bootlift_table_set(find("functions"), 1, reference) == BOOTLIFT_OK);
    assert(call("indirect", 1, 5) == BOOTLIFT_OK);
    assert(results[0].i32 == 6 && results[1].f64 == 2.5 && results[2].i64 == (uint64_t)5 << 40);
}

static void *check_traps(void *unused) {
    assert(call("nest", 100, 0) == BOOTLIFT_OK && results[0].i32 == 100 * 'p');
    assert(call("stop", 0, 0) == BOOTLIFT_TRAP_HOST);
    assert(call("forever", 0, 0) == BOOTLIFT_TRAP_STACK_EXHAUSTED);
    assert(call("forever", 0, 0) == BOOTLIFT_TRAP_STACK_EXHAUSTED);
    return unused;
}

static void check_own_handler(void) {
    own_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(call("touch", 0, 0) == BOOTLIFT_OK && own_faults == 1 && *own_page == 1);
}

int main(void) {
    struct sigaction action = {.sa_handler = on_own_fault};
    sigaction(FAULT_SIGNAL, &action, NULL);
    assert(call("count", 0, 0) == BOOTLIFT_ERROR_NOT_INSTANTIATED);
    assert(bootlift_instantiate() == BOOTLIFT_OK && bootlift_instantiate() == BOOTLIFT_OK);
    check_exports();
    check_memory();
    check_tables();
    check_traps(NULL);
    pthread_t thread;
    assert(pthread_create(&thread, NULL, check_traps, NULL) == 0 && pthread_join(thread, NULL) == 0);
    check_own_handler();
    puts("checked");
    return 0;
}
