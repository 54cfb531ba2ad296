/* Vectors: two hashes of a buffer. One adds, rotates and shuffles words, and the other multiplies them. */
#include <stdio.h>

enum { BLOCKS = 4096, DOUBLE_ROUNDS = 4, PASSES = 1200 };

typedef unsigned words __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(16)));
typedef unsigned long long doublewords __attribute__((vector_size(16)));

static words buffer[BLOCKS][4];

static words rotate(words value, int count)
{
    return value << count | value >> (32 - count);
}

static words rotate_16(words value)
{
    return (words)__builtin_shufflevector((bytes)value, (bytes)value, 2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13);
}

static inline void mix_columns(words *state)
{
    state[0] += state[1], state[3] = rotate_16(state[3] ^ state[0]);
    state[2] += state[3], state[1] = rotate(state[1] ^ state[2], 12);
    state[0] += state[1], state[3] = rotate(state[3] ^ state[0], 8);
    state[2] += state[3], state[1] = rotate(state[1] ^ state[2], 7);
}

static inline void turn_rows(words *left, words *middle, words *right)
{
    *left = __builtin_shufflevector(*left, *left, 1, 2, 3, 0);
    *middle = __builtin_shufflevector(*middle, *middle, 2, 3, 0, 1);
    *right = __builtin_shufflevector(*right, *right, 3, 0, 1, 2);
}

static words rotating_hash(words seed)
{
    words state[4] = {seed, seed + 1, seed + 2, seed + 3};
    for (int block = 0; block < BLOCKS; block++) {
        for (int row = 0; row < 4; row++)
            state[row] ^= buffer[block][row];
        for (int round = 0; round < DOUBLE_ROUNDS; round++) {
            mix_columns(state);
            turn_rows(&state[1], &state[2], &state[3]);
            mix_columns(state);
            turn_rows(&state[3], &state[2], &state[1]);
        }
    }
    return state[0] ^ state[1] ^ state[2] ^ state[3];
}

static words multiplying_hash(words seed)
{
    doublewords sums[4] = {0};
    for (int block = 0; block < BLOCKS; block++) {
        for (int row = 0; row < 4; row++) {
            doublewords keyed = (doublewords)((buffer[block][row] ^ seed) * 0x9e3779b1);
            sums[row] += (keyed & 0xffffffff) * (keyed >> 32) + __builtin_shufflevector(keyed, keyed, 1, 0);
        }
    }
    return (words)(sums[0] ^ sums[1] ^ sums[2] ^ sums[3]);
}

int main(void)
{
    words digest = {1, 2, 3, 4};
    for (int block = 0; block < BLOCKS; block++)
        for (int row = 0; row < 4; row++)
            buffer[block][row] = digest = rotate(digest * 69069, 5) + (unsigned)block;
    for (int pass = 0; pass < PASSES; pass++)
        digest = multiplying_hash(rotating_hash(digest));
    printf("hash %08x %08x %08x %08x\n", digest[0], digest[1], digest[2], digest[3]);
}
