/* More everyday loops, which are kept out of tuning. Do not read them while you work on the optimizer. */
#include "../harness.h"

LOOP int64_t energy_i32(const int32_t *a, size_t n)
{
    int64_t sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += (int64_t)a[i] * a[i];
    return sum;
}

LOOP void cross_fade(int16_t *out, const int16_t *from, const int16_t *to, int weight, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = (from[i] * (256 - weight) + to[i] * weight + 128) >> 8;
}

LOOP void leaky_relu(float *out, const float *a, float slope, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = a[i] > 0 ? a[i] : slope * a[i];
}

LOOP void gain_i16(int16_t *out, const int16_t *a, int16_t gain, int n)
{
    for (int i = 0; i < n; i++) {
        int32_t sample = a[i] * gain >> 12;
        if (sample > 32767)
            sample = 32767;
        else if (sample < -32768)
            sample = -32768;
        out[i] = (int16_t)sample;
    }
}

LOOP void lower_case(uint8_t *out, const uint8_t *text, size_t n)
{
    while (n--) {
        uint8_t c = *text++;
        *out++ = c >= 'A' && c <= 'Z' ? c + 32 : c;
    }
}

LOOP void quantize_f64(int32_t *out, const double *a, double scale, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = (int32_t)(a[i] * scale + 0.5);
}

LOOP void premultiply(uint8_t *out, const uint8_t *rgba, int n)
{
    for (int i = 0; i < 4 * n; i += 4) {
        unsigned r = rgba[i], g = rgba[i + 1], b = rgba[i + 2], alpha = rgba[i + 3];
        out[i] = r * alpha / 255;
        out[i + 1] = g * alpha / 255;
        out[i + 2] = b * alpha / 255;
        out[i + 3] = alpha;
    }
}

LOOP void smooth_u16(uint16_t *out, const uint16_t *a, int n)
{
    for (int i = 1; i < n - 1; i++)
        out[i] = (a[i - 1] + 2 * a[i] + a[i + 1] + 2) >> 2;
}

LOOP void atax(int n, double *y, double *rows, double a[n][n], const double *x)
{
    for (int j = 0; j < n; j++)
        y[j] = 0;
    for (int i = 0; i < n; i++) {
        rows[i] = 0;
        for (int j = 0; j < n; j++)
            rows[i] += a[i][j] * x[j];
        for (int j = 0; j < n; j++)
            y[j] += a[i][j] * rows[i];
    }
}

LOOP void transpose(uint32_t *out, const uint32_t *a, int rows, int columns)
{
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++)
            out[x * rows + y] = a[y * columns + x];
}

LOOP int sum_between(const int32_t *keys, const int16_t *values, int32_t low, int32_t high, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++) {
        int value = values[i];
        if (keys[i] >= low && keys[i] < high)
            sum += value;
    }
    return sum;
}

static int run_chosen(void)
{
    RETURNS(200000, energy_i32, A.i32, COUNT)
    WRITES(150000, cross_fade, OUT.i16, A.i16, B.i16, 77, COUNT)
    WRITES(200000, leaky_relu, OUT.f32, A.f32, 0.1f, COUNT)
    WRITES(300000, gain_i16, OUT.i16, A.i16, 5000, COUNT)
    WRITES(800000, lower_case, OUT.u8, A.u8, COUNT)
    WRITES(200000, quantize_f64, OUT.i32, A.f64, 1000.0, COUNT)
    WRITES(20000, premultiply, OUT.u8, A.u8, COUNT)
    WRITES(100000, smooth_u16, OUT.u16, A.u16, COUNT)
    WRITES(20000, atax, SIDE, OUT.f64, OUT.f64 + 100, (double(*)[SIDE])A.f64, B.f64)
    WRITES(40000, transpose, OUT.u32, A.u32, SIDE, SIDE + 6)
    RETURNS(200000, sum_between, A.i32, B.i16, -50000, 60000, COUNT)
    return 0;
}
