/* The part of a library's implementation that is the same for every module. It follows the library's
 * header, and `PUBLIC(name)` puts the prefix before a name. Its own names are reserved ones, which no prefix
 * can lead to.
 */
#include <stdbool.h>

#ifdef BL_LIBRARY
/* In C output, any compiler may build this, and generated code passes addresses as integers. */
typedef bl_v128 __vector;
typedef bl_u64 __results;
#define PER_THREAD BL_THREAD_LOCAL
#define TAKE(flag) bl_atomic_rmw_exchange(bl_u8, (bl_u64)&flag, 1)
#define RELEASE(flag) bl_atomic_store(bl_u8, (bl_u64)&flag, 0)
#else
#include <bootlift.h>
typedef uint8_t __vector __attribute__((vector_size(16)));
typedef union bootlift_value *__results;
#define PER_THREAD _Thread_local
#define TAKE(flag) __atomic_exchange_n(&flag, true, __ATOMIC_ACQUIRE)
#define RELEASE(flag) __atomic_store_n(&flag, false, __ATOMIC_RELEASE)
#endif

/* From the runtime. */
extern char **__wasi_arguments;
void __wasm_need_host_stack(void);
void __wasm_call_host(void (*function)(void *), void *argument);

/* A v128, in each of the forms that it has on its way. */
union __value {
    union bootlift_value plain;
    struct PUBLIC(v128) v128;
    __vector vector;
};

static bool __is_taken, __is_started, __must_trap;
static PER_THREAD bool __is_inside;
static enum bootlift_status __outcome = BOOTLIFT_ERROR_NOT_INSTANTIATED;
static uint32_t __exit_status;

enum __entry { __REFUSED, __OUTERMOST, __NESTED };

/* Two threads would share the module's one stack. */
static enum __entry __enter(void) {
    if (__is_inside)
        return __NESTED;
    if (TAKE(__is_taken))
        return __REFUSED;
    __is_inside = true;
    return __OUTERMOST;
}

static void __leave(enum __entry entry) {
    if (entry == __OUTERMOST) {
        __is_inside = false;
        RELEASE(__is_taken);
    }
}

/* The host's libc may lack these, and then it unloads nothing. */
struct __place {
    const char *file;
    void *rest[3];
};
__attribute__((weak)) int dladdr(const void *address, struct __place *place);
__attribute__((weak)) void *dlopen(const char *file, int flags);
__attribute__((weak)) char *dlerror(void);

/* The signal handlers must not outlive their code, whatever shared library that was linked into. */
static void __stay_loaded(void) {
#ifdef __APPLE__
    enum { LAZY = 1, IF_LOADED = 0x10, FOR_GOOD = 0x80 };
#else
    enum { LAZY = 1, IF_LOADED = 4, FOR_GOOD = 0x1000 };
#endif
    struct __place place;
    if (!dladdr || !dlopen || !dlerror || !dladdr(&__is_started, &place))
        return;
    /* An executable cannot be opened, and needs no keeping. */
    if (!dlopen(place.file, LAZY | IF_LOADED | FOR_GOOD))
        dlerror();
}

static int __instantiate(void (*take_imports)(const void *), const void *imports, bool is_reactor) {
    enum __entry entry = __enter();
    if (entry == __REFUSED)
        return BOOTLIFT_ERROR_BUSY;
    if (!__is_started) {
        __is_started = true;
        __stay_loaded();
        take_imports(imports);
        /* Meanwhile an import may call back into the module. */
        __outcome = BOOTLIFT_OK;
        __outcome = bootlift_instantiate();
        if (__outcome == BOOTLIFT_OK && is_reactor)
            __outcome = bootlift_call(bootlift_find("_initialize", sizeof "_initialize" - 1), NULL, NULL);
    }
    enum bootlift_status status = __outcome;
    __leave(entry);
    return status;
}

/* `values` holds the arguments, and then the results. `known` saves looking the name up again. */
static int __call(const struct bootlift_export **known, const char *name, size_t length,
                  union __value *values) {
    enum __entry entry = __enter();
    if (entry == __REFUSED)
        return BOOTLIFT_ERROR_BUSY;
    if (!*known)
        *known = bootlift_find(name, length);
    enum bootlift_status status = BOOTLIFT_ERROR_NOT_INSTANTIATED;
    if (__outcome == BOOTLIFT_OK)
        status = bootlift_call(*known, &values->plain, &values->plain);
    __leave(entry);
    return status;
}

/* `call` calls the import with the arguments in `values`, and leaves the results there. An import's trap waits
   for its return, so that no frame of the host's is abandoned. One that is still running may have asked for a
   trap of its own. */
static void __import(void (*call)(void *), union __value *values) {
    bool outer = __must_trap;
    __wasm_need_host_stack();
    __must_trap = false;
    __wasm_call_host(call, values);
    bool own = __must_trap;
    __must_trap = outer;
    if (own)
        bootlift_raise(BOOTLIFT_TRAP_HOST);
}

static uint8_t *__bytes_of(const char *name, size_t length, uint64_t *size) {
    const struct bootlift_bytes *bytes = bootlift_find(name, length)->address;
    if (size)
        *size = bytes->size;
    return bytes->base;
}

/* These two replace the runtime's, which would end the host's process. */
void __wasi_proc_exit(uint32_t status) {
    __exit_status = status;
    bootlift_raise(BOOTLIFT_EXITED);
}

_Noreturn void __fail_to_start(const char *what, const char *subject) {
    (void)what, (void)subject;
    bootlift_raise(BOOTLIFT_ERROR_GRANTS);
}

void PUBLIC(set_arguments)(char **arguments) {
    __wasi_arguments = arguments;
}

uint8_t *PUBLIC(memory)(void) {
    return bootlift_memory;
}

uint64_t PUBLIC(memory_size)(void) {
    return bootlift_memory_size;
}

void *PUBLIC(memory_range)(uint64_t address, uint64_t length) {
    uint64_t size = bootlift_memory_size;
    return length <= size && address <= size - length ? bootlift_memory + address : NULL;
}

void PUBLIC(trap)(void) {
    __must_trap = true;
}

uint32_t PUBLIC(exit_status)(void) {
    return __exit_status;
}

const char *PUBLIC(message)(enum PUBLIC(status) status) {
    return bootlift_message((enum bootlift_status)status);
}

void PUBLIC(report)(enum PUBLIC(status) status, int descriptor) {
    bootlift_report((enum bootlift_status)status, descriptor);
}
