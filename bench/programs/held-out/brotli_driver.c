/* Brotli: compress at four qualities, and back. */
#include "../common.h"
#include "brotli/decode.h"
#include "brotli/encode.h"

enum { INPUT_SIZE = 2 << 20, UNPACK_ROUNDS = 3 };

int main(void)
{
    static const struct {
        int quality;
        size_t size;
    } cases[] = {{1, INPUT_SIZE}, {5, INPUT_SIZE}, {9, INPUT_SIZE / 4}, {11, INPUT_SIZE / 32}};
    uint8_t *input = make_input(INPUT_SIZE), *packed = xmalloc(INPUT_SIZE), *unpacked = xmalloc(INPUT_SIZE);
    for (int i = 0; i < 4; i++) {
        size_t size = INPUT_SIZE;
        CHECK(BrotliEncoderCompress(cases[i].quality, 20, BROTLI_MODE_TEXT, cases[i].size, input, &size, packed));
        for (int round = 0; round < UNPACK_ROUNDS; round++) {
            size_t room = INPUT_SIZE;
            CHECK(BrotliDecoderDecompress(size, packed, &room, unpacked) == BROTLI_DECODER_RESULT_SUCCESS);
            CHECK(room == cases[i].size && memcmp(input, unpacked, room) == 0);
        }
        printf("quality %d: %zu bytes, hash %08x\n", cases[i].quality, size, (unsigned)hash_bytes(HASH_INIT, packed, size));
    }
    return 0;
}
