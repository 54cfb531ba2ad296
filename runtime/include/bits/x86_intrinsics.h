/* The types and constants of x86-64's intrinsics, from SSE to AVX2. The compiler knows the functions themselves once it
   has seen `__bootlift_intrinsics`, and checks at each call that the function may use the extension. */
#pragma once

#include <mm_malloc.h>

typedef void __bootlift_intrinsics;

#define __VECTOR(element, name, bytes) \
    typedef element name __attribute__((__vector_size__(bytes), __may_alias__)); \
    typedef element name##_u __attribute__((__vector_size__(bytes), __may_alias__, __aligned__(1)))
__VECTOR(int, __m64, 8);
__VECTOR(float, __m128, 16);
__VECTOR(double, __m128d, 16);
__VECTOR(long long, __m128i, 16);
__VECTOR(float, __m256, 32);
__VECTOR(double, __m256d, 32);
__VECTOR(long long, __m256i, 32);
#undef __VECTOR

/* gcc's own names, which programs use to work on lanes with C's operators. */
#define __LANES(element, narrow, wide) \
    typedef element narrow __attribute__((__vector_size__(16))); \
    typedef element wide __attribute__((__vector_size__(32)))
__LANES(float, __v4sf, __v8sf);
__LANES(double, __v2df, __v4df);
__LANES(long long, __v2di, __v4di);
__LANES(unsigned long long, __v2du, __v4du);
__LANES(int, __v4si, __v8si);
__LANES(unsigned, __v4su, __v8su);
__LANES(short, __v8hi, __v16hi);
__LANES(unsigned short, __v8hu, __v16hu);
__LANES(char, __v16qi, __v32qi);
__LANES(unsigned char, __v16qu, __v32qu);
#undef __LANES

#define _MM_SHUFFLE(d, c, b, a) ((d) << 6 | (c) << 4 | (b) << 2 | (a))
#define _MM_SHUFFLE2(b, a) ((b) << 1 | (a))
#define _MM_MK_INSERTPS_NDX(from, to, zeros) ((from) << 6 | (to) << 4 | (zeros))

#define _MM_TRANSPOSE4_PS(a, b, c, d) \
    do { \
        __m128 __low_ab = _mm_unpacklo_ps(a, b), __low_cd = _mm_unpacklo_ps(c, d); \
        __m128 __high_ab = _mm_unpackhi_ps(a, b), __high_cd = _mm_unpackhi_ps(c, d); \
        (a) = _mm_movelh_ps(__low_ab, __low_cd); \
        (b) = _mm_movehl_ps(__low_cd, __low_ab); \
        (c) = _mm_movelh_ps(__high_ab, __high_cd); \
        (d) = _mm_movehl_ps(__high_cd, __high_ab); \
    } while (0)

enum _mm_hint { _MM_HINT_NTA, _MM_HINT_T2, _MM_HINT_T1, _MM_HINT_T0, _MM_HINT_ET1 = 6, _MM_HINT_ET0 };

#define _CMP_EQ_OQ 0
#define _CMP_LT_OS 1
#define _CMP_LE_OS 2
#define _CMP_UNORD_Q 3
#define _CMP_NEQ_UQ 4
#define _CMP_NLT_US 5
#define _CMP_NLE_US 6
#define _CMP_ORD_Q 7
#define _CMP_EQ_UQ 8
#define _CMP_NGE_US 9
#define _CMP_NGT_US 10
#define _CMP_FALSE_OQ 11
#define _CMP_NEQ_OQ 12
#define _CMP_GE_OS 13
#define _CMP_GT_OS 14
#define _CMP_TRUE_UQ 15
#define _CMP_EQ_OS 16
#define _CMP_LT_OQ 17
#define _CMP_LE_OQ 18
#define _CMP_UNORD_S 19
#define _CMP_NEQ_US 20
#define _CMP_NLT_UQ 21
#define _CMP_NLE_UQ 22
#define _CMP_ORD_S 23
#define _CMP_EQ_US 24
#define _CMP_NGE_UQ 25
#define _CMP_NGT_UQ 26
#define _CMP_FALSE_OS 27
#define _CMP_NEQ_OS 28
#define _CMP_GE_OQ 29
#define _CMP_GT_OQ 30
#define _CMP_TRUE_US 31

#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT 0
#define _MM_FROUND_FLOOR 1
#define _MM_FROUND_CEIL 2
#define _MM_FROUND_TRUNC 3
#define _MM_FROUND_RINT 4
#define _MM_FROUND_NEARBYINT 12

#define _SIDD_UBYTE_OPS 0x00
#define _SIDD_UWORD_OPS 0x01
#define _SIDD_SBYTE_OPS 0x02
#define _SIDD_SWORD_OPS 0x03
#define _SIDD_CMP_EQUAL_ANY 0x00
#define _SIDD_CMP_RANGES 0x04
#define _SIDD_CMP_EQUAL_EACH 0x08
#define _SIDD_CMP_EQUAL_ORDERED 0x0c
#define _SIDD_POSITIVE_POLARITY 0x00
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0x00
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0x00
#define _SIDD_UNIT_MASK 0x40

/* The fields of the control and status register. */
#define _MM_EXCEPT_INVALID 0x0001
#define _MM_EXCEPT_DENORM 0x0002
#define _MM_EXCEPT_DIV_ZERO 0x0004
#define _MM_EXCEPT_OVERFLOW 0x0008
#define _MM_EXCEPT_UNDERFLOW 0x0010
#define _MM_EXCEPT_INEXACT 0x0020
#define _MM_EXCEPT_MASK 0x003f
#define _MM_DENORMALS_ZERO_OFF 0x0000
#define _MM_DENORMALS_ZERO_ON 0x0040
#define _MM_DENORMALS_ZERO_MASK 0x0040
#define _MM_MASK_INVALID 0x0080
#define _MM_MASK_DENORM 0x0100
#define _MM_MASK_DIV_ZERO 0x0200
#define _MM_MASK_OVERFLOW 0x0400
#define _MM_MASK_UNDERFLOW 0x0800
#define _MM_MASK_INEXACT 0x1000
#define _MM_MASK_MASK 0x1f80
#define _MM_ROUND_NEAREST 0x0000
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_FLUSH_ZERO_OFF 0x0000
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_MASK 0x8000

#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_EXCEPT_MASK) | (bits))
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(bits) _mm_setcsr((_mm_getcsr() & ~_MM_MASK_MASK) | (bits))
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_ROUND_MASK) | (bits))
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_FLUSH_ZERO_MASK) | (bits))
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_DENORMALS_ZERO_MASK) | (bits))

#define _XCR_XFEATURE_ENABLED_MASK 0

/* What follows works on no vectors. */
#define _mm_prefetch(address, hint) ((void)(hint), __builtin_prefetch(address))
#define _m_prefetchw(address) __builtin_prefetch(address, 1)
#define _mm_empty() ((void)0)
#define _mm256_zeroupper() ((void)0) /* The compiler clears the upper halves wherever other code follows. */
#define _mm256_zeroall() ((void)0)
#define _bswap(value) ((int)__builtin_bswap32(value))
#define _bswap64(value) ((long long)__builtin_bswap64(value))
#define _popcnt32(value) __builtin_popcount(value)
#define _popcnt64(value) __builtin_popcountll(value)
#define _bit_scan_forward(value) __builtin_ctz(value)
#define _bit_scan_reverse(value) (31 - __builtin_clz(value))
#define _rotl(value, count) __builtin_rotateleft32(value, count)
#define _rotr(value, count) __builtin_rotateright32(value, count)
#define _lrotl(value, count) __builtin_rotateleft64(value, count)
#define _lrotr(value, count) __builtin_rotateright64(value, count)
#define _rotwl(value, count) __builtin_rotateleft16(value, count)
#define _rotwr(value, count) __builtin_rotateright16(value, count)
#define __rold _rotl
#define __rord _rotr
#define __rolq _lrotl
#define __rorq _lrotr
#define __bswapd _bswap
#define __bswapq _bswap64
#define __pause _mm_pause
#define _m_empty _mm_empty
#define _rdtscp __rdtscp
#define _rdtsc() __rdtsc()
#define _addcarryx_u32 _addcarry_u32
#define _addcarryx_u64 _addcarry_u64

#define __INTRINSIC static __inline__ __attribute__((__always_inline__, __unused__))

__INTRINSIC void _mm_pause(void) { __asm__ __volatile__("pause" ::: "memory"); }
__INTRINSIC void _mm_lfence(void) { __asm__ __volatile__("lfence" ::: "memory"); }
__INTRINSIC void _mm_sfence(void) { __asm__ __volatile__("sfence" ::: "memory"); }
__INTRINSIC void _mm_mfence(void) { __asm__ __volatile__("mfence" ::: "memory"); }
__INTRINSIC void _mm_clflush(const void *__line) { __asm__ __volatile__("clflush (%0)" ::"r"(__line) : "memory"); }
__INTRINSIC void _mm_setcsr(unsigned __bits) { __asm__ __volatile__("ldmxcsr %0" ::"m"(__bits) : "memory"); }

__INTRINSIC unsigned _mm_getcsr(void) {
    unsigned __bits;
    __asm__ __volatile__("stmxcsr %0" : "=m"(__bits));
    return __bits;
}

__INTRINSIC unsigned long long _xgetbv(unsigned __number) {
    unsigned __low, __high;
    __asm__ __volatile__("xgetbv" : "=a"(__low), "=d"(__high) : "c"(__number));
    return (unsigned long long)__high << 32 | __low;
}

__INTRINSIC unsigned long long __rdtsc(void) {
    unsigned __low, __high;
    __asm__ __volatile__("rdtsc" : "=a"(__low), "=d"(__high));
    return (unsigned long long)__high << 32 | __low;
}

__INTRINSIC unsigned long long __rdtscp(unsigned *__processor) {
    unsigned __low, __high;
    __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__processor));
    return (unsigned long long)__high << 32 | __low;
}

#define __RANDOM(instruction, bits, type) \
    __INTRINSIC int _##instruction##bits##_step(type *__result) { \
        unsigned char __is_valid; \
        __asm__ __volatile__(#instruction " %0" : "=r"(*__result), "=@ccc"(__is_valid)); \
        return __is_valid; \
    }
__RANDOM(rdrand, 16, unsigned short)
__RANDOM(rdrand, 32, unsigned)
__RANDOM(rdrand, 64, unsigned long long)
__RANDOM(rdseed, 16, unsigned short)
__RANDOM(rdseed, 32, unsigned)
__RANDOM(rdseed, 64, unsigned long long)
#undef __RANDOM

#define __CARRYING(name, builtin, type) \
    __INTRINSIC unsigned char name(unsigned char __carry, type __a, type __b, type *__result) { \
        type __out; \
        *__result = builtin(__a, __b, __carry != 0, &__out); \
        return (unsigned char)__out; \
    }
__CARRYING(_addcarry_u32, __builtin_addc, unsigned)
__CARRYING(_addcarry_u64, __builtin_addcll, unsigned long long)
__CARRYING(_subborrow_u32, __builtin_subc, unsigned)
__CARRYING(_subborrow_u64, __builtin_subcll, unsigned long long)
#undef __CARRYING
#undef __INTRINSIC
