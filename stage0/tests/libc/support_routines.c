/* Operations that gcc compiles to calls on AArch64. */
#include <stdio.h>

#define SHOW(expression) printf(#expression " = %llx\n", (unsigned long long)(expression))

#define TRY_ATOMICS(type, order)                                                                             \
    do {                                                                                                     \
        static type object = (type)0x8182838485868788, expected = 5;                                         \
        SHOW(__atomic_fetch_add(&object, 0xf1, order));                                                      \
        SHOW(__atomic_fetch_and(&object, ~0x18, order));                                                     \
        SHOW(__atomic_fetch_or(&object, 0x83, order));                                                       \
        SHOW(__atomic_fetch_xor(&object, -6, order));                                                        \
        SHOW(__atomic_compare_exchange_n(&object, &expected, 1, 0, order, __ATOMIC_RELAXED));                \
        SHOW(__atomic_compare_exchange_n(&object, &expected, -2, 0, order, __ATOMIC_RELAXED));               \
        SHOW(__atomic_exchange_n(&object, 9, order));                                                        \
        SHOW(__sync_fetch_and_sub(&object, 2) + expected);                                                   \
    } while (0)

#define TRY_ORDERS(type)                                                                                     \
    TRY_ATOMICS(type, __ATOMIC_RELAXED);                                                                     \
    TRY_ATOMICS(type, __ATOMIC_ACQUIRE);                                                                     \
    TRY_ATOMICS(type, __ATOMIC_RELEASE);                                                                     \
    TRY_ATOMICS(type, __ATOMIC_SEQ_CST)

int main(int argc, char **argv) {
    TRY_ORDERS(signed char);
    TRY_ORDERS(unsigned short);
    TRY_ORDERS(int);
    TRY_ORDERS(long);

    static __int128 wide = (__int128)3 << 64;
    SHOW(__sync_val_compare_and_swap(&wide, 0, 1) >> 64);
    SHOW(__sync_bool_compare_and_swap(&wide, (__int128)3 << 64, 4));
    SHOW(wide);

    long double third = argc / 3.0L, sum = third * third - (float)third + __builtin_powil(third, argc + 4);
    printf("%La %a %ld %d\n", sum, (double)sum, (long)(sum * 1e15L), sum < third);
}
