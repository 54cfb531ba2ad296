/* iconv, between the encodings of Unicode and the two that are its first characters: ASCII and Latin-1. */
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

#include "libc/wide/utf8.h"
#include "system/string/unaligned.h"

enum { BYTE_ORDER_MARK = 0xfeff, LATIN1_END = 0x100, LONGEST_NAME = 15 };

enum form { BYTES, UTF8, UTF16, UTF32 };

struct encoding {
    unsigned end; /* of the characters that it has */
    enum form form;
    bool is_big_endian;
    bool has_mark; /* the text starts with a byte order mark, or may if it is input */
};

/* The names are in upper case, without punctuation. An encoding of larger units takes BE or LE after any. */
static const struct {
    const char *names;
    struct encoding encoding;
} encodings[] = {
    {" UTF8 ", {UNICODE_END, UTF8}},
    {" ASCII USASCII ANSIX341968 ISO646US 646 ", {ASCII_END, BYTES}},
    {" ISO88591 ISO885911987 LATIN1 L1 88591 CP819 ", {LATIN1_END, BYTES}},
    {" UTF16 ", {UNICODE_END, UTF16, .has_mark = true}},
    {" UTF32 ", {UNICODE_END, UTF32, .has_mark = true}},
    {" UCS2 ", {BASIC_PLANE_END, UTF16}},
    {" UCS4 ", {UNICODE_END, UTF32, .is_big_endian = true}},
    {" WCHART ", {UNICODE_END, UTF32}},
};

struct converter {
    struct encoding from, to;
    bool ignores, transliterates;
    bool has_read, has_written; /* since the start of the text */
};

struct cursor {
    unsigned char *in, *in_end, *out, *out_end;
};

static bool find_encoding(const char *name, struct encoding *found) {
    char plain[LONGEST_NAME + sizeof "  "] = " ", *end = plain + 1;
    for (; *name && *name != '/' && end <= plain + LONGEST_NAME; name++)
        if (isalnum(*name))
            *end++ = toupper(*name);
    bool names_order = end - plain > 3 && (strcmp(end - 2, "BE") == 0 || strcmp(end - 2, "LE") == 0);
    bool is_big_endian = names_order && end[-2] == 'B';
    strcpy(names_order ? end - 2 : end, " ");
    const char *wanted = end > plain + 1 ? plain : __locale_is_utf8() ? " UTF8 " : " ASCII ";
    for (size_t i = 0; i < sizeof encodings / sizeof *encodings; i++) {
        if (!strstr(encodings[i].names, wanted))
            continue;
        *found = encodings[i].encoding;
        if (names_order)
            *found = (struct encoding){found->end, found->form, is_big_endian};
        return !names_order || found->form >= UTF16;
    }
    return false;
}

iconv_t iconv_open(const char *to, const char *from) {
    const char *options = strchrnul(to, '/');
    struct converter model = {
        .ignores = strcasestr(options, "IGNORE"),
        .transliterates = strcasestr(options, "TRANSLIT"),
    };
    if (!find_encoding(from, &model.from) || !find_encoding(to, &model.to)) {
        errno = EINVAL;
        return (iconv_t)-1;
    }
    struct converter *converter = malloc(sizeof *converter);
    return converter ? memcpy(converter, &model, sizeof model) : (iconv_t)-1;
}

int iconv_close(iconv_t converter) {
    free(converter);
    return 0;
}

ALWAYS_INLINE int unit_size(struct encoding encoding) {
    return encoding.form == UTF32 ? 4 : encoding.form == UTF16 ? 2 : 1;
}

/* Every processor here is little-endian. */
ALWAYS_INLINE unsigned ordered_16(struct encoding encoding, uint16_t unit) {
    return encoding.is_big_endian ? __builtin_bswap16(unit) : unit;
}

ALWAYS_INLINE unsigned ordered_32(struct encoding encoding, uint32_t unit) {
    return encoding.is_big_endian ? __builtin_bswap32(unit) : unit;
}

ALWAYS_INLINE int read_utf16(struct encoding from, const unsigned char *in, size_t available, unsigned *c) {
    if (__builtin_expect(available < 2, 0))
        return CUT_SHORT;
    *c = ordered_16(from, WORD_16(in));
    if (is_scalar_value(*c))
        return 2;
    if (!is_high_surrogate(*c) || from.end == BASIC_PLANE_END)
        return MALFORMED;
    if (available < 4)
        return CUT_SHORT;
    unsigned low = ordered_16(from, WORD_16(in + 2));
    *c = join_surrogates(*c, low);
    return is_low_surrogate(low) ? 4 : MALFORMED;
}

ALWAYS_INLINE int read_one(struct encoding from, const unsigned char *in, size_t available, unsigned *c) {
    if (from.form == UTF8)
        return utf8_read(in, available, c);
    if (from.form == BYTES)
        return __builtin_expect((*c = *in) < from.end, 1) ? 1 : MALFORMED;
    if (from.form == UTF16)
        return read_utf16(from, in, available, c);
    if (__builtin_expect(available < 4, 0))
        return CUT_SHORT;
    *c = ordered_32(from, WORD_32(in));
    return is_scalar_value(*c) ? 4 : MALFORMED;
}

ALWAYS_INLINE int write_one(struct encoding to, unsigned char *out, size_t room, unsigned c) {
    if (to.form == UTF8)
        return utf8_write(out, room, c);
    if (to.form != UTF32 && c >= to.end)
        return UNREPRESENTABLE;
    if (to.form == BYTES)
        return room < 1 ? NO_ROOM : (*out = c, 1);
    if (to.form == UTF16 && c < BASIC_PLANE_END) {
        if (room < 2)
            return NO_ROOM;
        WORD_16(out) = ordered_16(to, c);
        return 2;
    }
    if (room < 4)
        return NO_ROOM;
    WORD_32(out) = to.form == UTF32
                       ? ordered_32(to, c)
                       : ordered_16(to, high_surrogate(c)) | ordered_16(to, low_surrogate(c)) << 16;
    return 4;
}

/* ASCII goes this many characters at a time. */
enum { RUN = 4 };

/* How far from the low end of its unit an ASCII character lies. */
ALWAYS_INLINE int ascii_shift(struct encoding encoding) {
    return encoding.is_big_endian ? 8 * (unit_size(encoding) - 1) : 0;
}

/* If a run is all ASCII, packs it into a byte for each character. */
ALWAYS_INLINE bool read_ascii_run(struct encoding from, const unsigned char *in, uint32_t *run) {
    int shift = ascii_shift(from);
    if (unit_size(from) == 1)
        return !((*run = WORD_32(in)) & 0x80808080);
    uint64_t first = WORD_64(in), second = unit_size(from) == 4 ? WORD_64(in + 8) : 0;
    uint64_t ascii_bits = unit_size(from) == 4 ? 0x0000007f0000007f : 0x007f007f007f007f;
    if ((first | second) & ~(ascii_bits << shift))
        return false;
    uint64_t units = first >> shift | second >> shift << 16;
    if (unit_size(from) == 2)
        units = (units | units >> 8) & 0x0000ffff0000ffff;
    *run = units | units >> (unit_size(from) == 4 ? 24 : 16);
    return true;
}

ALWAYS_INLINE void write_ascii_run(struct encoding to, unsigned char *out, uint64_t run) {
    if (unit_size(to) == 1) {
        WORD_32(out) = run;
    } else if (unit_size(to) == 2) {
        run = (run | run << 16) & 0x0000ffff0000ffff;
        WORD_64(out) = ((run | run << 8) & 0x00ff00ff00ff00ff) << ascii_shift(to);
    } else {
        run = (run & 0x00ff00ff) | (run & 0xff00ff00) << 24;
        WORD_64(out) = (run & 0x000000ff000000ff) << ascii_shift(to);
        WORD_64(out + 8) = (run >> 16 & 0x000000ff000000ff) << ascii_shift(to);
    }
}

/* As UTF-8, without a branch: accents come too irregularly to be predicted. */
ALWAYS_INLINE unsigned char *write_latin1(unsigned char *out, unsigned c) {
    unsigned is_long = c / ASCII_END;
    out[0] = 0xc0 | c >> CONTINUATION_BITS;
    out[is_long] = c & ~(is_long << CONTINUATION_BITS);
    return out + 1 + is_long;
}

/* Converts until the input ends, and gives 0, or until a reader or writer answers with no size, and gives
   that. */
ALWAYS_INLINE int convert_forms(const struct converter *converter, struct cursor *cursor, enum form from_form,
                                enum form to_form) {
    struct encoding from = converter->from, to = converter->to;
    from.form = from_form, to.form = to_form;
    unsigned char *in = cursor->in, *in_end = cursor->in_end, *out = cursor->out, *out_end = cursor->out_end;
    int in_run = RUN * unit_size(from), out_run = RUN * unit_size(to), obstacle = 0;
    while (in != in_end) {
        uint32_t run;
        if (in_end - in >= in_run && read_ascii_run(from, in, &run) && out_end - out >= out_run) {
            write_ascii_run(to, out, run);
            in += in_run, out += out_run;
            continue;
        }
        if (from_form == BYTES && to_form == UTF8 && from.end == LATIN1_END && in_end - in >= RUN &&
            out_end - out >= 2 * RUN) {
            out = write_latin1(write_latin1(write_latin1(write_latin1(out, in[0]), in[1]), in[2]), in[3]);
            in += RUN;
            continue;
        }
        unsigned c;
        int taken = read_one(from, in, in_end - in, &c);
        int given = taken < 0 ? taken : write_one(to, out, out_end - out, c);
        if (__builtin_expect(given < 0, 0)) {
            obstacle = given;
            break;
        }
        in += taken, out += given;
    }
    cursor->in = in, cursor->out = out;
    return obstacle;
}

/* Nearly every conversion has UTF-8 on one side, and those have a loop each. */
static int convert(const struct converter *converter, struct cursor *cursor) {
    enum form from = converter->from.form, to = converter->to.form;
    if (from == UTF8 && to != UTF8)
        return to == BYTES   ? convert_forms(converter, cursor, UTF8, BYTES)
               : to == UTF16 ? convert_forms(converter, cursor, UTF8, UTF16)
                             : convert_forms(converter, cursor, UTF8, UTF32);
    if (to == UTF8 && from != UTF8)
        return from == BYTES   ? convert_forms(converter, cursor, BYTES, UTF8)
               : from == UTF16 ? convert_forms(converter, cursor, UTF16, UTF8)
                               : convert_forms(converter, cursor, UTF32, UTF8);
    return convert_forms(converter, cursor, from, to);
}

/* The rare paths share one copy of each. */
static __attribute__((noinline)) int read_rarely(struct encoding from, struct cursor *cursor, unsigned *c) {
    return read_one(from, cursor->in, cursor->in_end - cursor->in, c);
}

/* Gives 0 and moves on, or gives the obstacle. */
static __attribute__((noinline)) int write_rarely(struct encoding to, struct cursor *cursor, unsigned c) {
    int size = write_one(to, cursor->out, cursor->out_end - cursor->out, c);
    cursor->out += size < 0 ? 0 : size;
    return size < 0 ? size : 0;
}

static int read_mark(struct converter *converter, struct cursor *cursor) {
    int size = unit_size(converter->from);
    if (cursor->in_end - cursor->in < size)
        return CUT_SHORT;
    converter->has_read = true;
    for (int is_big_endian = 1; is_big_endian >= 0; is_big_endian--) {
        unsigned c;
        converter->from.is_big_endian = is_big_endian;
        if (read_rarely(converter->from, cursor, &c) > 0 && c == BYTE_ORDER_MARK) {
            cursor->in += size;
            break;
        }
    }
    return 0;
}

static int write_mark(struct converter *converter, struct cursor *cursor) {
    int obstacle = write_rarely(converter->to, cursor, BYTE_ORDER_MARK);
    converter->has_written = !obstacle;
    return obstacle;
}

/* Each run of other characters is followed by the ASCII that is most like them. */
static const char16_t likenesses[] =
    u"ÀÁÂÃÄÅAÆAEÇCÈÉÊËEÌÍÎÏIÐDÑNÒÓÔÕÖØOÙÚÛÜUÝŸYÞTHßssàáâãäåaæaeçcèéêëeìíîïiðdñnòóôõöøoùúûüuýÿyþthŒOEœoe"
    u"\u00a0 «<<»>>©(C)®(R)™(TM)×x€EUR‘’'“”\"‐‑–−-—--…...";

static int write_likeness(struct encoding to, struct cursor *cursor, unsigned c) {
    const char16_t *text = likenesses;
    while (*text && *text != c)
        text++;
    while (*text >= ASCII_END)
        text++;
    struct cursor ahead = *cursor;
    for (text = *text ? text : u"?"; *text && *text < ASCII_END; text++)
        if (write_rarely(to, &ahead, *text) != 0)
            return NO_ROOM;
    *cursor = ahead;
    return 0;
}

/* Gets past an obstacle if the options allow it, and gives 0. */
static int overcome(const struct converter *converter, struct cursor *cursor, int obstacle) {
    unsigned c;
    int taken = read_rarely(converter->from, cursor, &c);
    if (obstacle == UNREPRESENTABLE && converter->transliterates)
        obstacle = write_likeness(converter->to, cursor, c);
    else if ((obstacle == UNREPRESENTABLE || obstacle == MALFORMED) && converter->ignores)
        obstacle = 0;
    if (!obstacle)
        cursor->in += taken > 0 ? taken : unit_size(converter->from);
    return obstacle;
}

size_t iconv(iconv_t handle, char **in, size_t *in_left, char **out, size_t *out_left) {
    struct converter *converter = handle;
    if (!in || !*in) {
        converter->has_read = converter->has_written = false;
        return 0;
    }
    if (*in_left == 0)
        return 0;
    unsigned char *input = (unsigned char *)*in, *output = (unsigned char *)*out;
    struct cursor cursor = {input, input + *in_left, output, output + *out_left};
    int obstacle = converter->from.has_mark && !converter->has_read ? read_mark(converter, &cursor) : 0;
    if (!obstacle && converter->to.has_mark && !converter->has_written && cursor.in != cursor.in_end)
        obstacle = write_mark(converter, &cursor);
    size_t altered = 0;
    for (; !obstacle && (obstacle = convert(converter, &cursor)); altered++)
        obstacle = overcome(converter, &cursor, obstacle);
    *in = (char *)cursor.in, *in_left = cursor.in_end - cursor.in;
    *out = (char *)cursor.out, *out_left = cursor.out_end - cursor.out;
    if (!obstacle)
        return altered;
    errno = obstacle == NO_ROOM ? E2BIG : obstacle == CUT_SHORT ? EINVAL : EILSEQ;
    return -1;
}
