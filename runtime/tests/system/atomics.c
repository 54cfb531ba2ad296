/* The operations of <stdatomic.h>, on integers, pointers and floats. */
#include <stdatomic.h>

#include "show.h"

int main(void) {
    atomic_uchar small;
    atomic_init(&small, 250);
    SHOW(atomic_fetch_add(&small, 10));
    SHOW(atomic_fetch_sub(&small, 5));
    SHOW(atomic_fetch_and(&small, 0x3c));
    SHOW(atomic_fetch_or(&small, 1));
    SHOW(atomic_fetch_xor(&small, 7));
    SHOW(atomic_exchange(&small, 9));
    unsigned char expected = 8;
    SHOW(atomic_compare_exchange_strong(&small, &expected, 1));
    SHOW(atomic_compare_exchange_strong(&small, &expected, 2));
    SHOW(expected * 100 + atomic_load(&small));

    const char *_Atomic pointer = "first";
    SHOW_TEXT(atomic_exchange(&pointer, "second"));
    SHOW_TEXT(atomic_load_explicit(&pointer, memory_order_acquire));
    _Atomic double real;
    atomic_store(&real, 2.5);
    SHOW(atomic_exchange(&real, 4) * 10);
    SHOW(atomic_is_lock_free(&small));

    atomic_flag flag = ATOMIC_FLAG_INIT;
    SHOW(atomic_flag_test_and_set(&flag));
    SHOW(atomic_flag_test_and_set(&flag));
    atomic_flag_clear(&flag);
    atomic_thread_fence(memory_order_seq_cst);
    SHOW(atomic_flag_test_and_set(&flag));
}
