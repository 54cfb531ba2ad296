/* LAME: MP3 at a constant and at a variable bit rate. */
#include "../signals.h"
#include "lame.h"

enum { FRAMES = 44100 * 10, BOUND = 2 * FRAMES };

int main(void)
{
    static const vbr_mode modes[] = {vbr_off, vbr_default};
    int16_t *sound = make_sound(FRAMES);
    unsigned char *file = xmalloc(BOUND);
    for (int i = 0; i < 2; i++) {
        lame_t encoder = lame_init();
        lame_set_VBR(encoder, modes[i]);
        lame_set_bWriteVbrTag(encoder, 0);
        CHECK(lame_init_params(encoder) == 0);
        int size = lame_encode_buffer_interleaved(encoder, sound, FRAMES, file, BOUND);
        CHECK(size > 0);
        size += lame_encode_flush(encoder, file + size, BOUND - size);
        printf("mode %d: %d bytes, hash %08x\n", i, size, (unsigned)hash_bytes(HASH_INIT, file, size));
        lame_close(encoder);
    }
    return 0;
}
