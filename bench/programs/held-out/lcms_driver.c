/* Little CMS: convert a picture between colour spaces, by matrices, by interpolated tables and in floats. */
#include "../signals.h"
#include "lcms2.h"

enum { WIDTH = 512, HEIGHT = 384, PIXELS = WIDTH * HEIGHT, ROUNDS = 24 };

static void convert(const char *name, const unsigned char *image, cmsHPROFILE space, cmsUInt32Number format,
                    cmsUInt32Number flags, int rounds)
{
    size_t size = (size_t)PIXELS * T_CHANNELS(format) * T_BYTES(format);
    unsigned char *converted = xmalloc(size);
    cmsHTRANSFORM transform = cmsCreateTransform(cmsCreate_sRGBProfile(), TYPE_RGB_8, space, format, INTENT_PERCEPTUAL, flags);
    CHECK(transform != NULL);
    for (int round = 0; round < rounds; round++)
        cmsDoTransform(transform, image, converted, PIXELS);
    printf("%s: pixels %08x\n", name, (unsigned)hash_bytes(HASH_INIT, converted, size));
}

int main(void)
{
    static const cmsCIExyY white = {0.3127, 0.3290, 1};
    static const cmsCIExyYTRIPLE primaries = {{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};
    cmsToneCurve *gamma = cmsBuildGamma(NULL, 2.2), *curves[] = {gamma, gamma, gamma};
    cmsHPROFILE wide = cmsCreateRGBProfile(&white, &primaries, curves), lab = cmsCreateLab4Profile(NULL);
    unsigned char *image = make_image(WIDTH, HEIGHT, 3);
    convert("matrix", image, wide, TYPE_RGB_8, 0, ROUNDS);
    convert("table", image, wide, TYPE_RGB_8, cmsFLAGS_FORCE_CLUT, ROUNDS);
    convert("lab", image, lab, TYPE_Lab_16, 0, ROUNDS);
    convert("floats", image, wide, TYPE_RGB_16, cmsFLAGS_NOOPTIMIZE, 1);
    return 0;
}
