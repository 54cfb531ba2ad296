/* Vectors: scans of text. Two use WebAssembly's intrinsics, and the compiler vectorizes the other two. */
#include <stdio.h>
#include <wasm_simd128.h>

enum { LENGTH = 1 << 16, STEP = sizeof(v128_t), PASSES = 14000 };

static unsigned char text[LENGTH + STEP], capitals[LENGTH];

/* Looks bytes up by their two halves, to count those of `,:[]{}`. */
static unsigned count_punctuation(void)
{
    const v128_t by_low = wasm_i8x16_make(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 4, 1, 4, 0, 0);
    const v128_t by_high = wasm_i8x16_make(0, 0, 1, 2, 0, 4, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0);
    unsigned count = 0;
    for (int at = 0; at < LENGTH; at += STEP) {
        v128_t bytes = wasm_v128_load(text + at);
        v128_t low = wasm_i8x16_swizzle(by_low, wasm_v128_and(bytes, wasm_i8x16_splat(15)));
        v128_t high = wasm_i8x16_swizzle(by_high, wasm_u8x16_shr(bytes, 4));
        count += __builtin_popcount(wasm_i8x16_bitmask(wasm_i8x16_gt(wasm_v128_and(low, high), wasm_i8x16_splat(0))));
    }
    return count;
}

/* Sums the places where one byte is followed by another. */
static unsigned find_pairs(unsigned char first, unsigned char second)
{
    unsigned sum = 0;
    for (int at = 0; at < LENGTH; at += STEP) {
        v128_t found = wasm_v128_and(wasm_i8x16_eq(wasm_v128_load(text + at), wasm_u8x16_splat(first)),
                                     wasm_i8x16_eq(wasm_v128_load(text + at + 1), wasm_u8x16_splat(second)));
        if (wasm_v128_any_true(found))
            sum += at + __builtin_ctz(wasm_i8x16_bitmask(found));
    }
    return sum;
}

static void capitalize(void)
{
    for (int at = 0; at < LENGTH; at++)
        capitals[at] = text[at] >= 'a' && text[at] <= 'z' ? text[at] - ('a' - 'A') : text[at];
}

static unsigned sum_capitals(void)
{
    unsigned sum = 0;
    for (int at = 0; at < LENGTH; at++)
        sum += capitals[at];
    return sum;
}

int main(void)
{
    unsigned state = 1, digest = 0;
    for (int at = 0; at < LENGTH; at++) {
        state = state * 1664525 + 1013904223;
        text[at] = ' ' + (state >> 16) % 95;
    }
    for (int pass = 0; pass < PASSES; pass++) {
        capitalize();
        digest = digest * 31 + count_punctuation() + find_pairs('a' + pass % 26, 'e') + sum_capitals();
        text[digest % LENGTH] = ' ' + pass % 95;
    }
    printf("scan %08x\n", digest);
}
