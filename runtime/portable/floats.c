/* The IR's operations on floats that C has no operator for, or where its own is undefined for some operands.
 *
 * Signs are changed as bits, since arithmetic might change a NaN.
 */
#include <math.h>

static inline bl_u32 bl_bitcast_i32(float x) {
    bl_cell32 cell;
    cell.f = x;
    return cell.u;
}

static inline bl_u64 bl_bitcast_i64(double x) {
    bl_cell64 cell;
    cell.f = x;
    return cell.u;
}

static inline float bl_bitcast_f32(bl_u32 bits) {
    bl_cell32 cell;
    cell.u = bits;
    return cell.f;
}

static inline double bl_bitcast_f64(bl_u64 bits) {
    bl_cell64 cell;
    cell.u = bits;
    return cell.f;
}

static inline long double bl_long_double(bl_u64 low, bl_u64 high) {
    union {
        bl_u64 halves[2];
        long double f;
    } cell = {{low, high}};
    return cell.f;
}

static inline float bl_hide_f32(float x) {
    volatile float hidden = x;
    return hidden;
}

static inline double bl_hide_f64(double x) {
    volatile double hidden = x;
    return hidden;
}

static inline float bl_fneg_f32(float x) {
    return bl_bitcast_f32(bl_bitcast_i32(x) ^ 0x80000000u);
}

static inline double bl_fneg_f64(double x) {
    return bl_bitcast_f64(bl_bitcast_i64(x) ^ 0x8000000000000000u);
}

static inline float bl_fabs_f32(float x) {
    return bl_bitcast_f32(bl_bitcast_i32(x) & ~0x80000000u);
}

static inline double bl_fabs_f64(double x) {
    return bl_bitcast_f64(bl_bitcast_i64(x) & ~0x8000000000000000u);
}

static inline float bl_copysign_f32(float x, float sign) {
    return bl_bitcast_f32(bl_bitcast_i32(bl_fabs_f32(x)) | (bl_bitcast_i32(sign) & 0x80000000u));
}

static inline double bl_copysign_f64(double x, double sign) {
    return bl_bitcast_f64(bl_bitcast_i64(bl_fabs_f64(x)) | (bl_bitcast_i64(sign) & 0x8000000000000000u));
}

/* Equal operands differ at most in the sign of a zero. */
static inline float bl_fmin_f32(float a, float b) {
    return a < b ? a : b < a ? b : a == b ? bl_bitcast_f32(bl_bitcast_i32(a) | bl_bitcast_i32(b)) : a + b;
}

static inline double bl_fmin_f64(double a, double b) {
    return a < b ? a : b < a ? b : a == b ? bl_bitcast_f64(bl_bitcast_i64(a) | bl_bitcast_i64(b)) : a + b;
}

static inline float bl_fmax_f32(float a, float b) {
    return a < b ? b : b < a ? a : a == b ? bl_bitcast_f32(bl_bitcast_i32(a) & bl_bitcast_i32(b)) : a + b;
}

static inline double bl_fmax_f64(double a, double b) {
    return a < b ? b : b < a ? a : a == b ? bl_bitcast_f64(bl_bitcast_i64(a) & bl_bitcast_i64(b)) : a + b;
}

#define bl_sqrt_f32 sqrtf
#define bl_sqrt_f64 sqrt
#define bl_sqrt_f80 sqrtl
#define bl_fabs_f80 fabsl
#define bl_copysign_f80 copysignl

static inline long double bl_fneg_f80(long double x) {
    return copysignl(x, -copysignl(1, x));
}

/* A sum makes a signalling NaN quiet, which the library's function need not do. */
static inline float bl_round_f32(float (*round)(float), float x) {
    return x == x ? round(x) : x + x;
}

static inline double bl_round_f64(double (*round)(double), double x) {
    return x == x ? round(x) : x + x;
}

#define bl_ceil_f32(x) bl_round_f32(ceilf, x)
#define bl_ceil_f64(x) bl_round_f64(ceil, x)
#define bl_floor_f32(x) bl_round_f32(floorf, x)
#define bl_floor_f64(x) bl_round_f64(floor, x)
#define bl_trunc_f32(x) bl_round_f32(truncf, x)
#define bl_trunc_f64(x) bl_round_f64(trunc, x)
#define bl_nearest_f32(x) bl_round_f32(rintf, x)
#define bl_nearest_f64(x) bl_round_f64(rint, x)

/* tcc gets C's own conversion wrong. Half the number, with a sticky lowest bit, rounds as the whole does. */
static inline float bl_u_to_float_f32(bl_u64 x) {
    return x >> 63 ? 2 * (float)(bl_s64)(x >> 1 | (x & 1)) : (float)(bl_s64)x;
}

static inline double bl_u_to_float_f64(bl_u64 x) {
    return x >> 63 ? 2 * (double)(bl_s64)(x >> 1 | (x & 1)) : (double)(bl_s64)x;
}

static inline long double bl_u_to_float_f80(bl_u64 x) {
    return (long double)(bl_s64)x + (x >> 63 ? 0x1p64 : 0);
}

/* Gives `result`, and raises the exception for an invalid operation. */
static bl_u64 bl_invalid(bl_u64 result) {
    volatile float zero = 0;
    zero /= zero;
    return result;
}

/* Out of range these give what x86-64 does. */
static inline bl_u32 bl_float_to_s_i32(double x) {
    return x > -0x1p31 - 1 && x < 0x1p31 ? (bl_u32)(bl_s32)x : (bl_u32)bl_invalid(1u << 31);
}

static inline bl_u64 bl_float_to_s_i64(double x) {
    return x >= -0x1p63 && x < 0x1p63 ? (bl_u64)(bl_s64)x : bl_invalid(1ul << 63);
}

/* tcc converts by way of double, which holds each half exactly. */
static inline bl_u64 bl_float_to_s_i64_f80(long double x) {
    if (!(x > -0x1p63 && x < 0x1p63))
        return x == -0x1p63 ? 1ul << 63 : bl_invalid(1ul << 63);
    long double high = truncl(x * 0x1p-32);
    return ((bl_u64)(bl_s64)high << 32) + (bl_u64)(bl_s64)truncl(x - high * 0x1p32);
}

static inline bl_u64 bl_float_to_u_i64(double x) {
    return x >= 0x1p63 ? bl_float_to_s_i64(x - 0x1p63) ^ 1ul << 63 : bl_float_to_s_i64(x);
}

static inline bl_u64 bl_float_to_u_i64_f80(long double x) {
    return x >= 0x1p63 ? bl_float_to_s_i64_f80(x - 0x1p63) ^ 1ul << 63 : bl_float_to_s_i64_f80(x);
}

#define bl_float_to_u_i32(x) (bl_u32)bl_float_to_s_i64(x)
#define bl_float_to_s_i32_f80(x) (bl_u32)bl_float_to_s_i64_f80(x)
#define bl_float_to_u_i32_f80(x) (bl_u32)bl_float_to_s_i64_f80(x)

static inline bl_u32 bl_float_to_s_sat_i32(double x) {
    return x >= 0x1p31 ? ~0u >> 1 : x == x ? bl_float_to_s_i32(x) : 0;
}

static inline bl_u64 bl_float_to_s_sat_i64(double x) {
    return x >= 0x1p63 ? ~0ul >> 1 : x == x ? bl_float_to_s_i64(x) : 0;
}

static inline bl_u32 bl_float_to_u_sat_i32(double x) {
    return x >= 0x1p32 ? ~0u : x > 0 ? (bl_u32)(bl_s64)x : 0;
}

static inline bl_u64 bl_float_to_u_sat_i64(double x) {
    return x >= 0x1p64 ? ~0ul : x > 0 ? bl_float_to_u_i64(x) : 0;
}
