/* Everyday loops over arrays, written as one would without a thought for the compiler. */
#include "harness.h"

LOOP int32_t sum_i32(const int32_t *a, int n)
{
    int32_t sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i];
    return sum;
}

LOOP int64_t dot_i16(const int16_t *a, const int16_t *b, size_t n)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return (int32_t)sum;
}

LOOP float dot_f32(const float *a, const float *b, int n)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

LOOP int32_t max_i32(const int32_t *a, int n)
{
    int32_t most = a[0];
    for (int i = 1; i < n; i++)
        if (a[i] > most)
            most = a[i];
    return most;
}

LOOP void saxpy(float *y, const float *x, float factor, int n)
{
    for (int i = 0; i < n; i++)
        y[i] += factor * x[i];
}

LOOP void add_u64(uint64_t *restrict out, const uint64_t *a, const uint64_t *b, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = a[i] + (b[i] >> 3);
}

LOOP void clamp_i32(int32_t *out, const int32_t *a, int32_t low, int32_t high, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = a[i] < low ? low : a[i] > high ? high : a[i];
}

LOOP void saturate_u8(uint8_t *out, const uint8_t *a, const uint8_t *b, int n)
{
    for (int i = 0; i < n; i++) {
        int sum = a[i] + b[i];
        out[i] = sum > 255 ? 255 : sum;
    }
}

LOOP void average_u8(uint8_t *out, const uint8_t *a, const uint8_t *b, unsigned n)
{
    for (unsigned i = 0; i < n; i++)
        out[i] = (a[i] + b[i] + 1) >> 1;
}

LOOP int sad_u8(const uint8_t *a, const uint8_t *b, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += abs(a[i] - b[i]);
    return sum;
}

LOOP uint32_t count_byte(const uint8_t *text, const uint8_t *end, uint8_t byte)
{
    uint32_t count = 0;
    while (text < end)
        if (*text++ == byte)
            count++;
    return count;
}

LOOP void store_if(int32_t *out, const int32_t *a, const int32_t *b, int n)
{
    for (int i = 0; i < n; i++)
        if (a[i] > b[i])
            out[i] = a[i] - b[i];
}

LOOP void i16_to_f32(float *out, const int16_t *a, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = a[i] * (1.0f / 32768);
}

LOOP void rgb_to_gray(uint8_t *gray, const uint8_t *rgb, int n)
{
    for (int i = 0; i < n; i++)
        gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

LOOP void complex_product(float *out, const float *a, const float *b, int n)
{
    for (int i = 0; i < n; i++) {
        float re = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
        float im = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
        out[2 * i] = re;
        out[2 * i + 1] = im;
    }
}

LOOP void stereo_to_mono(int16_t *mono, const int16_t *stereo, int n)
{
    for (; n > 0; n--, stereo += 2)
        *mono++ = (stereo[0] + stereo[1]) / 2;
}

LOOP void jacobi_2d(double *out, const double *a, int n)
{
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) {
            int at = y * n + x;
            out[at] = 0.2 * (a[at] + a[at - 1] + a[at + 1] + a[at - n] + a[at + n]);
        }
}

LOOP void matrix_ijk(double *c, const double *a, const double *b, int n)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            c[i * n + j] = 0;
            for (int k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
        }
}

LOOP void matrix_ikj(float *c, const float *a, const float *b, int n)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

LOOP void histogram(uint32_t *counts, const uint8_t *a, size_t n)
{
    for (size_t i = 0; i < n; i++)
        counts[a[i]]++;
}

LOOP void prefix_sum(uint32_t *out, const uint32_t *a, int n)
{
    out[0] = a[0];
    for (int i = 1; i < n; i++)
        out[i] = out[i - 1] + a[i];
}

LOOP void reverse_u16(uint16_t *out, const uint16_t *a, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = a[n - 1 - i];
}

LOOP int range_i8(const int8_t *a, int n)
{
    int8_t least = 127, most = -128;
    for (int i = 0; i < n; i++) {
        least = a[i] < least ? a[i] : least;
        most = a[i] > most ? a[i] : most;
    }
    return most - least;
}

static int run_chosen(void)
{
    RETURNS(400000, sum_i32, A.i32, COUNT)
    RETURNS(300000, dot_i16, A.i16, B.i16, COUNT)
    RETURNS(40000, dot_f32, A.f32, B.f32, COUNT)
    RETURNS(400000, max_i32, A.i32, COUNT)
    WRITES(300000, saxpy, OUT.f32, A.f32, 0.3f, COUNT)
    WRITES(300000, add_u64, OUT.u64, A.u64, B.u64, COUNT / 2)
    WRITES(300000, clamp_i32, OUT.i32, A.i32, -90000, 70000, COUNT)
    WRITES(200000, saturate_u8, OUT.u8, A.u8, B.u8, COUNT)
    WRITES(1000000, average_u8, OUT.u8, A.u8, B.u8, COUNT)
    RETURNS(300000, sad_u8, A.u8, B.u8, COUNT)
    RETURNS(300000, count_byte, A.u8, A.u8 + COUNT, '\n')
    WRITES(100000, store_if, OUT.i32, A.i32, B.i32, COUNT)
    WRITES(300000, i16_to_f32, OUT.f32, A.i16, COUNT)
    WRITES(100000, rgb_to_gray, OUT.u8, A.u8, COUNT)
    WRITES(200000, complex_product, OUT.f32, A.f32, B.f32, COUNT / 2)
    WRITES(100000, stereo_to_mono, OUT.i16, A.i16, COUNT)
    WRITES(30000, jacobi_2d, OUT.f64, A.f64, SIDE)
    WRITES(500, matrix_ijk, OUT.f64, A.f64, B.f64, SIDE)
    WRITES(1000, matrix_ikj, OUT.f32, A.f32, B.f32, SIDE)
    WRITES(100000, histogram, OUT.u32, A.u8, COUNT)
    WRITES(80000, prefix_sum, OUT.u32, A.u32, COUNT)
    WRITES(900000, reverse_u16, OUT.u16, A.u16, COUNT)
    RETURNS(1000000, range_i8, A.i8, COUNT)
    return 0;
}
