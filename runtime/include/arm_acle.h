/* AArch64's intrinsics on scalars. The compiler knows those for CRC once it has seen `__bootlift_intrinsics`. */
#pragma once

#include <stdint.h>

typedef void __bootlift_intrinsics;

#define __ror(value, count) __builtin_rotateright32(value, count)
#define __rorl(value, count) __builtin_rotateright64(value, count)
#define __rorll(value, count) __builtin_rotateright64(value, count)
#define __rev(value) __builtin_bswap32(value)
#define __revl(value) __builtin_bswap64(value)
#define __revll(value) __builtin_bswap64(value)
#define __rev16(value) __ror(__rev(value), 16)
#define __revsh(value) ((int16_t)__builtin_bswap16(value))
#define __rbit(value) __builtin_bitreverse32(value)
#define __rbitl(value) __builtin_bitreverse64(value)
#define __rbitll(value) __builtin_bitreverse64(value)
#define __clz(value) ((unsigned)__builtin_clzg((uint32_t)(value), 32))
#define __clzl(value) ((unsigned)__builtin_clzg((uint64_t)(value), 64))
#define __clzll(value) __clzl(value)
#define __cls(value) ((unsigned)__builtin_clrsb((int32_t)(value)))
#define __clsl(value) ((unsigned)__builtin_clrsbll((int64_t)(value)))
#define __clsll(value) __clsl(value)
#define __pld(address) __builtin_prefetch(address)
