/* What the headers of x86-64's intrinsics define themselves, and the choice of a function by the processor. */
#include <cpuid.h>
#include <stdio.h>
#include <x86intrin.h>

static int numbers[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};

#pragma GCC push_options
#pragma GCC target("avx2,bmi2")
static __m256i twice(__m256i vector) { return _mm256_add_epi32(vector, vector); }

static int sum_wide(const int *from) {
    __m256i sum = twice(_mm256_add_epi32(_mm256_loadu_si256((__m256i *)from), _mm256_loadu_si256((__m256i *)from + 1)));
    __m128i half = _mm_add_epi32(_mm256_castsi256_si128(sum), _mm256_extracti128_si256(sum, 1));
    half = _mm_add_epi32(half, _mm_shuffle_epi32(half, _MM_SHUFFLE(1, 0, 3, 2)));
    return _pext_u32(_mm_cvtsi128_si32(half) + _mm_extract_epi32(half, 1), ~1u);
}
#pragma GCC pop_options

static int sum_plain(const int *from) {
    int sum = 0;
    for (int at = 0; at < 16; at++) sum += from[at];
    return sum;
}

int main(void) {
    __builtin_cpu_init();
    printf("%d\n", __builtin_cpu_supports("avx2") ? sum_wide(numbers) : sum_plain(numbers));
    for (int round = 0; round < 2; round++)
        printf("%d %d %d %d %d\n", !!__builtin_cpu_supports("sse2"), !!__builtin_cpu_supports("avx2"),
               !!__builtin_cpu_supports("aes"), !!__builtin_cpu_supports("avx512bw"), !!__builtin_cpu_supports("xop"));
    unsigned a, b, c, d;
    int has_leaf = __get_cpuid(1, &a, &b, &c, &d);
    printf("%d %d %d\n", has_leaf, !!(d & bit_SSE2), __get_cpuid_count(0x7fff, 0, &a, &b, &c, &d));

    unsigned long long low, high;
    unsigned narrow;
    int carry = _addcarry_u64(_addcarry_u64(0, -1ull, 2, &low), -1ull, 0, &high), borrow = _subborrow_u32(1, 5, 5, &narrow);
    printf("%llx %llx %d %x %d\n", low, high, carry, narrow, borrow);

    __m128 *rows = _mm_malloc(4 * sizeof *rows, 64);
    for (int at = 0; at < 4; at++) rows[at] = _mm_cvtepi32_ps(_mm_loadu_si128((__m128i *)numbers + at));
    _mm_prefetch((char *)rows, _MM_HINT_T0);
    _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
    printf("%g %g %d\n", rows[0][3], rows[2][1], (int)((size_t)rows % 64));
    _mm_free(rows);

    static volatile float half = 2.5f;
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    printf("%d %x\n", _mm_cvtss_si32(_mm_set_ss(half)), _MM_GET_ROUNDING_MODE());
    _mm_mfence();
    _mm_pause();
    printf("%x %x %d %d\n", _rotl(0x80000001, 4), _bswap(0x1234), _bit_scan_reverse(40), __rdtsc() != 0);
}
