/* libFLAC: encode at three levels, while the encoder decodes its own output to verify it. */
#include "../signals.h"
#include "FLAC/stream_encoder.h"

enum { FRAMES = 44100 * 20 };

static uint32_t hash;

static FLAC__StreamEncoderWriteStatus on_bytes(const FLAC__StreamEncoder *encoder, const FLAC__byte bytes[], size_t size,
                                               uint32_t samples, uint32_t frame, void *context)
{
    hash = hash_bytes(hash, bytes, size);
    return FLAC__STREAM_ENCODER_WRITE_STATUS_OK;
}

int main(void)
{
    int16_t *sound = make_sound(FRAMES);
    FLAC__int32 *samples = xmalloc(sizeof *samples * 2 * FRAMES);
    for (int i = 0; i < 2 * FRAMES; i++)
        samples[i] = sound[i];
    for (uint32_t level = 2; level <= 8; level += 3) {
        FLAC__StreamEncoder *encoder = FLAC__stream_encoder_new();
        hash = HASH_INIT;
        FLAC__stream_encoder_set_compression_level(encoder, level);
        FLAC__stream_encoder_set_verify(encoder, true);
        CHECK(FLAC__stream_encoder_init_stream(encoder, on_bytes, NULL, NULL, NULL, NULL) == FLAC__STREAM_ENCODER_INIT_STATUS_OK);
        CHECK(FLAC__stream_encoder_process_interleaved(encoder, samples, FRAMES) && FLAC__stream_encoder_finish(encoder));
        FLAC__stream_encoder_delete(encoder);
        printf("level %u: hash %08x\n", (unsigned)level, (unsigned)hash);
    }
    return 0;
}
