/* Every pair of encodings, on text that is whole, damaged, and given or taken in small pieces.
   The glibc that runs under qemu lacks its converters. */
#include <errno.h>
#include <iconv.h>

#include "../libc/seeded.h"

static const char *const names[] = {
    "UTF-8", "US-ASCII", "ISO-8859-1", "UTF-16", "UTF-16BE", "utf-16le", "UTF-32", "UTF-32BE", "UTF-32LE",
    "UCS-2", "UCS-2BE", "UCS-4", "UCS-4LE", "WCHAR_T",
};

struct result {
    long count;
    int error;
    size_t taken, size;
    char bytes[200];
};

/* Offers `step` more bytes of input, or of room, whenever the converter lacks them. */
static struct result convert(const char *to, const char *from, const char *text, size_t size, size_t step) {
    struct result result = {0};
    iconv_t converter = iconv_open(to, from);
    char *in = (char *)text, *out = result.bytes;
    size_t offered = 0, left = 0, room = step;
    do {
        size_t more = size - offered < step ? size - offered : step;
        if (result.error == E2BIG)
            room += step;
        else
            offered += more, left += more;
        result.count = iconv(converter, &in, &left, &out, &room);
        result.error = result.count < 0 ? errno : 0;
    } while (result.error == E2BIG || (result.error != EILSEQ && offered < size));
    iconv_close(converter);
    result.taken = in - text;
    result.size = out - result.bytes;
    return result;
}

static void print(const char *to, const char *from, struct result result) {
    printf("%s to %s: %ld, %s, took %zu, gave ", from, to, result.count, strerror(result.error),
           result.taken);
    for (size_t i = 0; i < result.size; i++)
        printf("%02x", (unsigned char)result.bytes[i]);
    putchar('\n');
}

#define SHOW(to, from, text) print(to, from, convert(to, from, text, sizeof text - 1, 200))

static void pairs(void) {
    static const char text[] = "a\0~ and some plain words é\xc3\xbfĀ語\xef\xbf\xbd😀\xf4\x8f\xbf\xbfz";
    for (size_t from = 0; from < COUNT(names); from++) {
        struct result source = convert(names[from], "UTF-8", text, sizeof text - 1, 200);
        for (size_t to = 0; to < COUNT(names); to++)
            if (strcmp(names[to], "WCHAR_T") != 0 || to != from)
                print(names[to], names[from],
                      convert(names[to], names[from], source.bytes, source.size, 1 + below(9)));
    }
}

int main(void) {
    pairs();
    SHOW("UTF-16LE", "UTF-8", "a\xc0\x80");
    SHOW("UTF-16LE", "UTF-8", "a\xe0\x80\x80");
    SHOW("UTF-16LE", "UTF-8", "a\xed\xa0\x80");
    SHOW("UTF-16LE", "UTF-8", "a\xe8\xaa");
    SHOW("UTF-16LE", "UTF-8", "a\xe8z");
    SHOW("UTF-8", "UTF-16", "\xfe\xff\0a\xfe\xff");
    SHOW("UTF-8", "UTF-16", "a\0b");
    SHOW("UTF-8", "UTF-16BE", "\0a\xd8\x3d");
    SHOW("UTF-8", "UTF-16BE", "\xd8\x3d\0a");
    SHOW("UTF-8", "UTF-16BE", "\xde\0\0a");
    SHOW("UTF-8", "UTF-32", "\0\0\xfe\xff\0\0\0a");
    SHOW("UTF-8", "UTF-32BE", "\0\x11\0\0");
    SHOW("UTF-8", "ASCII", "a\x80");
    SHOW("ASCII//TRANSLIT", "UTF-8", "“5€” – ß語");
    SHOW("latin1//TRANSLIT", "UTF8", "é…");
    /* glibc calls it an error to have ignored something. */
    printf("%s\n", convert("ASCII//IGNORE", "UTF-8", "aéb\xff" "c", 6, 200).bytes);
    errno = 0;
    printf("%d ", iconv_open("UTF-8", "no such encoding") == (iconv_t)-1 && errno == EINVAL);
    printf("%d\n", iconv_open("UTF-8BE", "UTF-8") == (iconv_t)-1);
}
