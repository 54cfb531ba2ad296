/* The types of NEON. The compiler knows the functions themselves once it has seen `__bootlift_intrinsics`. */
#pragma once

#include <stdint.h>

typedef void __bootlift_intrinsics;

typedef float float32_t;
typedef double float64_t;
typedef uint8_t poly8_t;
typedef uint16_t poly16_t;
typedef uint64_t poly64_t;
typedef __uint128_t poly128_t;

#define __SEVERAL(name, count) \
    typedef struct name##x##count##_t { \
        name##_t val[count]; \
    } name##x##count##_t
#define __VECTOR(element, name, bytes) \
    typedef element name##_t __attribute__((__vector_size__(bytes))); \
    __SEVERAL(name, 2); \
    __SEVERAL(name, 3); \
    __SEVERAL(name, 4)
#define __VECTORS(lane, few, many) \
    __VECTOR(lane##_t, lane##x##few, 8); \
    __VECTOR(lane##_t, lane##x##many, 16)
__VECTORS(int8, 8, 16);
__VECTORS(int16, 4, 8);
__VECTORS(int32, 2, 4);
__VECTORS(int64, 1, 2);
__VECTORS(uint8, 8, 16);
__VECTORS(uint16, 4, 8);
__VECTORS(uint32, 2, 4);
__VECTORS(uint64, 1, 2);
__VECTORS(float32, 2, 4);
__VECTORS(float64, 1, 2);
__VECTORS(poly8, 8, 16);
__VECTORS(poly16, 4, 8);
__VECTORS(poly64, 1, 2);
#undef __VECTORS
#undef __VECTOR
#undef __SEVERAL

/* A polynomial of 128 bits is a scalar to C, and a vector to the processor. */
#define vmull_p64(a, b) ((poly128_t)__vmull_p64(a, b))
#define vmull_high_p64(a, b) ((poly128_t)__vmull_high_p64(a, b))
#define vldrq_p128(address) ((poly128_t)vld1q_u8(address))
#define vstrq_p128(address, value) vst1q_u8(address, (uint8x16_t)(poly128_t)(value))
#define vreinterpretq_u8_p128(value) ((uint8x16_t)(poly128_t)(value))
#define vreinterpretq_p128_u8(vector) ((poly128_t)(vector))
#define vreinterpretq_u16_p128(value) ((uint16x8_t)(poly128_t)(value))
#define vreinterpretq_p128_u16(vector) ((poly128_t)(vector))
#define vreinterpretq_u32_p128(value) ((uint32x4_t)(poly128_t)(value))
#define vreinterpretq_p128_u32(vector) ((poly128_t)(vector))
#define vreinterpretq_u64_p128(value) ((uint64x2_t)(poly128_t)(value))
#define vreinterpretq_p128_u64(vector) ((poly128_t)(vector))
#define vreinterpretq_s8_p128(value) ((int8x16_t)(poly128_t)(value))
#define vreinterpretq_p128_s8(vector) ((poly128_t)(vector))
#define vreinterpretq_s32_p128(value) ((int32x4_t)(poly128_t)(value))
#define vreinterpretq_p128_s32(vector) ((poly128_t)(vector))
#define vreinterpretq_s64_p128(value) ((int64x2_t)(poly128_t)(value))
#define vreinterpretq_p128_s64(vector) ((poly128_t)(vector))
#define vreinterpretq_p8_p128(value) ((poly8x16_t)(poly128_t)(value))
#define vreinterpretq_p128_p8(vector) ((poly128_t)(vector))
#define vreinterpretq_p64_p128(value) ((poly64x2_t)(poly128_t)(value))
#define vreinterpretq_p128_p64(vector) ((poly128_t)(vector))
