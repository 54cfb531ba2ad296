#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef _DARWIN_C_SOURCE
#define _DARWIN_C_SOURCE
#endif

/* Each operation on floats rounds, so a product must not be fused with a sum. */
#if defined __clang__
#pragma STDC FP_CONTRACT OFF
#elif defined __GNUC__ && (defined __FP_FAST_FMA || defined __FP_FAST_FMAF)
#pragma GCC optimize("fp-contract=off")
#endif

#if defined __FAST_MATH__ || (defined __FINITE_MATH_ONLY__ && __FINITE_MATH_ONLY__)
#error "this file needs exact floats: build it without -ffast-math"
#endif

/* In a module, arithmetic makes a signalling NaN quiet, so x * 1 is not x. Nor is a NaN's sign to be foreseen. */
#if defined BL_HAS_MODULE && defined __bootlift__
#pragma STDC FENV_ACCESS ON
#elif defined BL_HAS_MODULE && defined __clang__
#if __clang_major__ >= 16
#pragma clang fp exceptions(maytrap)
#endif
#elif defined BL_HAS_MODULE && defined __GNUC__
#pragma GCC optimize("signaling-nans")
#endif

#if defined __BYTE_ORDER__ && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "this file needs a little-endian machine"
#endif
typedef char bl_needs_64_bits[sizeof(long) == 8 && sizeof(void *) == 8 ? 1 : -1];

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifndef MAP_NORESERVE
#define MAP_NORESERVE 0
#endif
#if defined __APPLE__ && defined __clang__
#include <sys/random.h>
#include <unistd.h>
#define fdatasync fsync
#define st_atim st_atimespec
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
#endif

extern char **environ;

typedef unsigned char bl_u8;
typedef unsigned short bl_u16;
typedef unsigned bl_u32;
typedef unsigned long bl_u64;
typedef signed char bl_s8;
typedef short bl_s16;
typedef int bl_s32;
typedef long bl_s64;

typedef union {
    bl_u64 u64[2];
    bl_u32 u32[4];
    bl_u16 u16[8];
    bl_u8 u8[16];
    bl_s64 s64[2];
    bl_s32 s32[4];
    bl_s16 s16[8];
    bl_s8 s8[16];
    float f32[4];
    double f64[2];
} bl_v128;

/* Memory is read and written through these. Packed, they may lie at any address, and as unions with bytes they
   may overlap any object. Unlike memcpy, they take one instruction even where nothing is optimized. */
#pragma pack(push, 1)
typedef union { bl_u16 u; bl_s16 s; bl_u8 bytes[2]; } bl_cell16;
typedef union { bl_u32 u; bl_s32 s; float f; bl_u8 bytes[4]; } bl_cell32;
typedef union { bl_u64 u; double f; bl_u8 bytes[8]; } bl_cell64;
typedef union { long double f; bl_u8 bytes[sizeof(long double)]; } bl_cell128;
#pragma pack(pop)

#ifdef __TINYC__
#define BL_THREAD_LOCAL
#else
#define BL_THREAD_LOCAL _Thread_local
#endif
