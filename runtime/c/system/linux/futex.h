/* The operations of the kernel's futex call. */
#pragma once

enum {
    FUTEX_WAKE = 1,
    FUTEX_LOCK_PI = 6,
    FUTEX_UNLOCK_PI = 7,
    FUTEX_TRYLOCK_PI = 8,
    FUTEX_WAIT_BITSET = 9,
    FUTEX_LOCK_PI_MONOTONIC = 13,
    FUTEX_PRIVATE = 128,
    FUTEX_REALTIME = 256,
};
