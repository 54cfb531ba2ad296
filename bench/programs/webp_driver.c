/* libwebp: lossy and lossless encoding, and decoding of both. */
#include "signals.h"
#include "src/webp/decode.h"
#include "src/webp/encode.h"

enum { WIDTH = 768, HEIGHT = 512, DECODE_ROUNDS = 8 };

static uint32_t decode(const uint8_t *file, size_t size)
{
    uint8_t *pixels = NULL;
    int width, height;
    for (int round = 0; round < DECODE_ROUNDS; round++) {
        WebPFree(pixels);
        CHECK((pixels = WebPDecodeRGBA(file, size, &width, &height)) != NULL);
    }
    return hash_bytes(HASH_INIT, pixels, (size_t)width * height * 4);
}

int main(void)
{
    unsigned char *image = make_image(WIDTH, HEIGHT, 4);
    uint8_t *file;
    for (int quality = 40; quality <= 90; quality += 25) {
        size_t size = WebPEncodeRGBA(image, WIDTH, HEIGHT, WIDTH * 4, (float)quality, &file);
        printf("quality %d: %zu bytes, pixels %08x\n", quality, size, (unsigned)decode(file, size));
    }
    size_t size = WebPEncodeLosslessRGBA(image, WIDTH, HEIGHT / 2, WIDTH * 4, &file);
    printf("lossless: pixels %08x\n", (unsigned)decode(file, size));
    return 0;
}
