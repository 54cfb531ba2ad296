/* Calls of glibc from the stand-in for libSystem, and the translation of their arguments. */
#pragma once
#include <string.h>

#include "../tables.h"

#ifdef __aarch64__
enum { PAGE = 16384 };
#else
enum { PAGE = 4096 };
#endif

/* Room for any of Linux's structures. */
typedef long linux_buffer[64];

/* Without a prototype, an argument that Linux takes as a long must be one here. */
#define LINUX(name, ...) \
    ({ \
        extern long linux_##name(); \
        linux_##name(__VA_ARGS__); \
    })

/* A call that gives an int or a long, or fails with -1 and errno. */
#define INT(...) ((int)finish((int)LINUX(__VA_ARGS__)))
#define LONG(...) finish(LINUX(__VA_ARGS__))
/* A call that gives an error number. */
#define ERROR(...) darwin_error((int)LINUX(__VA_ARGS__))

/* One of a list's values on the other system. If it is none of them, the answer is `otherwise`. */
#define TO_LINUX(list, value, otherwise) translate(&own_tables.list, &host_tables()->list, value, otherwise)
#define TO_DARWIN(list, value, otherwise) translate(&host_tables()->list, &own_tables.list, value, otherwise)
/* A flag that Darwin does not have ends the test. */
#define FLAGS_TO_LINUX(list, flags) flags_to_linux(&own_tables.list, &host_tables()->list, flags, #list)
#define FLAGS_TO_DARWIN(list, flags) translate_flags(&host_tables()->list, &own_tables.list, flags)
#define COPY_TO_LINUX(layout, to, from) copy_fields(&host_tables()->layout, to, &own_tables.layout, from)
#define COPY_TO_DARWIN(layout, to, from) copy_fields(&own_tables.layout, to, &host_tables()->layout, from)

static inline long translate(const struct constants *from, const struct constants *to, long value,
                             long otherwise) {
    for (int i = 0; i < from->count; i++)
        if (from->values[i] == value)
            return to->values[i];
    return otherwise;
}

static inline long translate_flags(const struct constants *from, const struct constants *to, long flags) {
    long result = 0;
    for (int i = 0; i < from->count; i++)
        if ((flags & from->values[i]) == from->values[i])
            result |= to->values[i];
    return result;
}

static inline long flags_to_linux(const struct constants *from, const struct constants *to, long flags,
                                  const char *list) {
    if (translate_flags(from, from, flags) != flags)
        host_refuse("an unknown flag among the", list);
    return translate_flags(from, to, flags);
}

/* A field is cut or extended with zeros. Padding keeps what it held. */
static inline void copy_fields(const struct layout *to_layout, void *to, const struct layout *from_layout,
                               const void *from) {
    for (int i = 0; i < to_layout->count; i++) {
        int room = to_layout->fields[i].size, size = from_layout->fields[i].size;
        char *field = memset((char *)to + to_layout->fields[i].offset, 0, room);
        memcpy(field, (const char *)from + from_layout->fields[i].offset, size < room ? size : room);
    }
}

/* Darwin's kernel may change x18 at any time. */
static inline void spoil_reserved_register(void) {
#ifdef __aarch64__
    __asm__ volatile("mov x18, #0xbad");
#endif
}

static inline int darwin_error(int error) {
    spoil_reserved_register();
    return error ? TO_DARWIN(errors, error, EIO) : 0;
}

static inline int *linux_errno(void) {
    return (int *)LINUX(__errno_location);
}

static inline long finish(long answer) {
    spoil_reserved_register();
    if (answer == -1)
        errno = darwin_error(*linux_errno());
    return answer;
}

static inline void *finish_pointer(long answer) {
    return finish(answer ? answer : -1) == -1 ? NULL : (void *)answer;
}

static inline int fail(int error) {
    errno = error;
    return -1;
}

/* A mask of signals, as the first word of Linux's. */
static inline unsigned long linux_mask(sigset_t set) {
    unsigned long mask = 0;
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&set, number) && TO_LINUX(signals, number, 0))
            mask |= 1UL << (TO_LINUX(signals, number, 0) - 1);
    return mask;
}

/* signals.c */
void translate_signal_info(siginfo_t *info, const void *theirs);

/* A function that a program may import, and that no test can call on Linux. */
#define NOT_EMULATED(name) \
    void refuse_##name(void) __asm__("_" #name); \
    void refuse_##name(void) { host_refuse("the stand-in does not emulate", #name); }
