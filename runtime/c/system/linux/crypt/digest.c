/* The digests behind crypt. All take blocks of 16 words and pad them alike, and the two of SHA-2 differ only
   in the width of a word and in their constants. */
#include "system/linux/crypt/digest.h"

#include <string.h>

#include "system/linux/crypt/digest_tables.h"

enum { BLOCK_WORDS = 16 };

static unsigned word_size(const struct digest *digest) {
    return digest->kind == SHA512 ? 8 : 4;
}

/* Where the nth byte of a word lies in it. */
static unsigned byte_shift(const struct digest *digest, unsigned nth) {
    unsigned size = word_size(digest);
    return 8 * (digest->kind == MD5 ? nth % size : size - 1 - nth % size);
}

/* To the right. Bits above the word are ignored, and come out arbitrary. */
static uint64_t rotate(uint64_t word, unsigned count, unsigned bits) {
    return (bits == 32 ? (uint32_t)word : word) >> count | word << (bits - count);
}

static void mix_md5(uint64_t *state, const uint64_t *words) {
    static const unsigned char turns[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20},
                                              {4, 11, 16, 23}, {6, 10, 15, 21}};
    static const unsigned char first_word[4] = {0, 1, 5, 0}, word_stride[4] = {1, 5, 3, 7};
    for (int i = 0; i < 64; i++) {
        uint64_t a = state[0], b = state[1], c = state[2], d = state[3];
        uint64_t choices[4] = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
        int round = i / 16;
        a += choices[round] + sines[i] + words[(first_word[round] + i * word_stride[round]) % BLOCK_WORDS];
        state[0] = d;
        state[1] = b + rotate(a, 32 - turns[round][i % 4], 32);
        state[2] = b;
        state[3] = c;
    }
}

/* The standard's four functions named sigma. The small ones shift where the large ones make a third
   rotation. */
enum sigma { LARGE_0, LARGE_1, SMALL_0, SMALL_1 };

static uint64_t sigma(enum sigma which, uint64_t word, unsigned bits) {
    static const unsigned char counts[2][4][3] = {{{2, 13, 22}, {6, 11, 25}, {7, 18, 3}, {17, 19, 10}},
                                                  {{28, 34, 39}, {14, 18, 41}, {1, 8, 7}, {19, 61, 6}}};
    const unsigned char *count = counts[bits == 64][which];
    uint64_t third = rotate(word, count[2], bits);
    if (which >= SMALL_0)
        third &= UINT64_MAX >> (64 - bits + count[2]);
    return rotate(word, count[0], bits) ^ rotate(word, count[1], bits) ^ third;
}

static void mix_sha2(uint64_t *state, uint64_t *words, unsigned bits) {
    for (int i = 0; i < (bits == 32 ? 64 : 80); i++) {
        uint64_t a = state[0], b = state[1], c = state[2], e = state[4], f = state[5], g = state[6];
        if (i >= BLOCK_WORDS)
            words[i % BLOCK_WORDS] += sigma(SMALL_0, words[(i - 15) % BLOCK_WORDS], bits) +
                                      sigma(SMALL_1, words[(i - 2) % BLOCK_WORDS], bits) +
                                      words[(i - 7) % BLOCK_WORDS];
        uint64_t sum = state[7] + sigma(LARGE_1, e, bits) + ((e & f) ^ (~e & g)) +
                       (cube_roots[i] >> (64 - bits)) + words[i % BLOCK_WORDS];
        memmove(state + 1, state, 7 * sizeof *state);
        state[4] += sum;
        state[0] = sum + sigma(LARGE_0, a, bits) + ((a & b) ^ (a & c) ^ (b & c));
    }
}

static void mix_block(struct digest *digest) {
    uint64_t words[BLOCK_WORDS] = {0}, state[8];
    unsigned size = word_size(digest);
    for (unsigned i = 0; i < BLOCK_WORDS * size; i++)
        words[i / size] |= (uint64_t)digest->block[i] << byte_shift(digest, i);
    memcpy(state, digest->state, sizeof state);
    if (digest->kind == MD5)
        mix_md5(state, words);
    else
        mix_sha2(state, words, 8 * size);
    for (int i = 0; i < 8; i++)
        digest->state[i] += state[i];
}

void __start_digest(struct digest *digest, enum digest_kind kind) {
    *digest = (struct digest){kind, {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}};
    for (int i = 0; i < 8 && kind != MD5; i++)
        digest->state[i] = square_roots[i] >> (kind == SHA256 ? 32 : 0);
}

void __add_to_digest(struct digest *digest, const void *bytes, size_t size) {
    unsigned last = BLOCK_WORDS * word_size(digest) - 1;
    for (size_t i = 0; i < size; i++) {
        digest->block[digest->length++ & last] = ((const unsigned char *)bytes)[i];
        if (!(digest->length & last))
            mix_block(digest);
    }
}

/* The padding is a set bit, zeros, and the length in bits in the last two words of a block. */
void __finish_digest(struct digest *digest, unsigned char *result) {
    unsigned size = word_size(digest);
    uint64_t bits = digest->kind == MD5 ? 8 * digest->length : __builtin_bswap64(8 * digest->length);
    __add_to_digest(digest, "\x80", 1);
    while ((digest->length + 2 * size) % (BLOCK_WORDS * size))
        __add_to_digest(digest, "", 1);
    __add_to_digest(digest, &(uint64_t){0}, 2 * size - sizeof bits);
    __add_to_digest(digest, &bits, sizeof bits);
    for (unsigned i = 0; i < digest->kind; i++)
        result[i] = digest->state[i / size] >> byte_shift(digest, i);
    __start_digest(digest, digest->kind);
}
