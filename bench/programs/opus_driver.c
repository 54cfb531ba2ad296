/* Opus: music and speech settings, encoded and decoded. */
#include "signals.h"
#include "opus.h"

enum { RATE = 48000, FRAME = 960, FRAMES = 900 };

static void round_trip(const int16_t *sound, int application, int bitrate)
{
    int error;
    OpusEncoder *encoder = opus_encoder_create(RATE, 2, application, &error);
    OpusDecoder *decoder = opus_decoder_create(RATE, 2, &error);
    opus_int32 delay;
    CHECK(encoder && decoder);
    opus_encoder_ctl(encoder, OPUS_SET_BITRATE(bitrate));
    opus_encoder_ctl(encoder, OPUS_GET_LOOKAHEAD(&delay));
    int16_t *heard = xmalloc(sizeof *heard * 2 * FRAME * FRAMES);
    for (int i = 0; i < FRAMES; i++) {
        unsigned char packet[1500];
        int size = opus_encode(encoder, sound + 2 * FRAME * i, FRAME, packet, sizeof packet);
        CHECK(size > 0 && opus_decode(decoder, packet, size, heard + 2 * FRAME * i, FRAME, 0) == FRAME);
    }
    int64_t signal = 0, noise = 0;
    for (int i = 0; i < 2 * (FRAME * FRAMES - delay); i++) {
        int64_t difference = sound[i] - heard[i + 2 * delay];
        signal += sound[i] * sound[i];
        noise += difference * difference;
    }
    CHECK(noise * 2 < signal);
    printf("%d bit/s: samples %08x\n", bitrate, (unsigned)hash_bytes(HASH_INIT, heard, sizeof *heard * 2 * FRAME * FRAMES));
}

int main(void)
{
    int16_t *sound = make_sound(FRAME * FRAMES);
    round_trip(sound, OPUS_APPLICATION_AUDIO, 128000);
    round_trip(sound, OPUS_APPLICATION_VOIP, 28000);
    return 0;
}
