/* The functions through which gcc and clang do atomic operations on AArch64 by default. Every ordering is
 * sequentially consistent, and the `_sync` forms end with a full barrier, as the `__sync` builtins promise. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "support/label.h"

#define ALIAS(name, order) __typeof__(name##_acq_rel) name##_##order __attribute__((alias(#name "_acq_rel")));

/* Defines the other orderings of `name`, given its parameters and their names. */
#define OTHER_ORDERS(name, type, parameters, arguments)                                                      \
    ALIAS(name, relax)                                                                                       \
    ALIAS(name, acq)                                                                                         \
    ALIAS(name, rel)                                                                                         \
    type name##_sync parameters {                                                                            \
        type old = name##_acq_rel arguments;                                                                 \
        __atomic_thread_fence(__ATOMIC_SEQ_CST);                                                             \
        return old;                                                                                          \
    }

#define OTHER_ORDERS_OF_CAS(name, type)                                                                      \
    OTHER_ORDERS(name, type, (type expected, type desired, type *object), (expected, desired, object))

#define UPDATE(name, type, builtin, operand)                                                                 \
    type name##_acq_rel(type value, type *object) {                                                          \
        return builtin(object, operand, __ATOMIC_SEQ_CST);                                                   \
    }                                                                                                        \
    OTHER_ORDERS(name, type, (type value, type *object), (value, object))

#define OPERATIONS(size, type)                                                                               \
    type __aarch64_cas##size##_acq_rel(type expected, type desired, type *object) {                          \
        __atomic_compare_exchange_n(object, &expected, desired, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);  \
        return expected;                                                                                     \
    }                                                                                                        \
    OTHER_ORDERS_OF_CAS(__aarch64_cas##size, type)                                                           \
    UPDATE(__aarch64_swp##size, type, __atomic_exchange_n, value)                                            \
    UPDATE(__aarch64_ldadd##size, type, __atomic_fetch_add, value)                                           \
    UPDATE(__aarch64_ldclr##size, type, __atomic_fetch_and, ~value)                                          \
    UPDATE(__aarch64_ldeor##size, type, __atomic_fetch_xor, value)                                           \
    UPDATE(__aarch64_ldset##size, type, __atomic_fetch_or, value)

OPERATIONS(1, uint8_t)
OPERATIONS(2, uint16_t)
OPERATIONS(4, uint32_t)
OPERATIONS(8, uint64_t)

/* Objects of 16 bytes are under the lock of support/atomic.c, whoever compiled the access. */
bool __locked_compare_exchange(size_t size, void *object, void *expected, void *desired, int success_order,
                               int failure_order) __asm__(LABEL(__atomic_compare_exchange));

__int128 __aarch64_cas16_acq_rel(__int128 expected, __int128 desired, __int128 *object) {
    __locked_compare_exchange(16, object, &expected, &desired, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return expected;
}
OTHER_ORDERS_OF_CAS(__aarch64_cas16, __int128)
