/* The type of wasm's vectors. The compiler knows the functions themselves once it has seen `__bootlift_intrinsics`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef void __bootlift_intrinsics;
typedef int32_t v128_t __attribute__((__vector_size__(16)));

#define __shuffle_lanes(lane, a, b, ...) \
    ((v128_t)__builtin_shufflevector((lane __attribute__((__vector_size__(16))))(a), \
                                     (lane __attribute__((__vector_size__(16))))(b), __VA_ARGS__))
#define wasm_i8x16_shuffle(...) __shuffle_lanes(int8_t, __VA_ARGS__)
#define wasm_i16x8_shuffle(...) __shuffle_lanes(int16_t, __VA_ARGS__)
#define wasm_i32x4_shuffle(...) __shuffle_lanes(int32_t, __VA_ARGS__)
#define wasm_i64x2_shuffle(...) __shuffle_lanes(int64_t, __VA_ARGS__)

#define wasm_i8x16_const wasm_i8x16_make
#define wasm_i8x16_const_splat wasm_i8x16_splat
#define wasm_i16x8_const wasm_i16x8_make
#define wasm_i16x8_const_splat wasm_i16x8_splat
#define wasm_i32x4_const wasm_i32x4_make
#define wasm_i32x4_const_splat wasm_i32x4_splat
#define wasm_i64x2_const wasm_i64x2_make
#define wasm_i64x2_const_splat wasm_i64x2_splat
#define wasm_u8x16_const wasm_u8x16_make
#define wasm_u8x16_const_splat wasm_u8x16_splat
#define wasm_u16x8_const wasm_u16x8_make
#define wasm_u16x8_const_splat wasm_u16x8_splat
#define wasm_u32x4_const wasm_u32x4_make
#define wasm_u32x4_const_splat wasm_u32x4_splat
#define wasm_u64x2_const wasm_u64x2_make
#define wasm_u64x2_const_splat wasm_u64x2_splat
#define wasm_f32x4_const wasm_f32x4_make
#define wasm_f32x4_const_splat wasm_f32x4_splat
#define wasm_f64x2_const wasm_f64x2_make
#define wasm_f64x2_const_splat wasm_f64x2_splat
