/* Assertions that a name keeps its type, and a member its type and place. */
#include <stddef.h>
#include <stdint.h>

#define TYPE(name, ...) static_assert(__builtin_types_compatible_p(typeof(name) *, typeof(__VA_ARGS__) *))
#define MEMBER(record, offset, name, ...) \
    static_assert(offsetof(record, name) == offset); \
    TYPE(((record *)0)->name, __VA_ARGS__)
