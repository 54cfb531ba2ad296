/* The wprintf family. The narrow formatter does the work in UTF-8, whatever the locale, and its sink
   decodes that again. */
#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

#include "libc/format/forward.h"
#include "libc/format/print.h"
#include "libc/stdio/stream.h"
#include "libc/wide/encoding.h"

enum { SHORT_FORMAT_SIZE = 256 };

/* It has no room for bytes, so that they all overflow into the decoder. */
struct wide_sink {
    struct sink sink;
    mbstate_t state;
    FILE *stream; /* or null, to fill `room` characters from `at` on */
    wchar_t *at;
    size_t room;
};

static void put_wide(struct wide_sink *out, wchar_t c) {
    out->sink.count++;
    if (out->stream) {
        out->sink.failed |= fputwc(c, out->stream) == WEOF;
    } else if (out->room > 0) {
        *out->at++ = c;
        out->room--;
    } else {
        out->sink.failed = true;
    }
}

static void decode(struct sink *sink, const char *data, size_t size) {
    struct wide_sink *out = (struct wide_sink *)sink;
    sink->count -= size;
    for (size_t i = 0; i < size; i++)
        if (__utf8_decode(&out->state, data[i]) == DECODED_WHOLE)
            put_wide(out, out->state.__value);
}

/* Converts characters up to the precision, and returns their count. With no sink it only counts. */
static size_t convert_text(struct wide_sink *out, const struct directive *directive, struct text text) {
    bool single = directive->conversion == 'c';
    size_t count = 0, limit = single ? 1 : directive->precision < 0 ? SIZE_MAX : (size_t)directive->precision;
    for (; count < limit && (single || text_peek(&text)); count++) {
        wchar_t c = text_peek(&text);
        int size = text.wide ? (int)sizeof c : mbtowc(&c, text.at, single ? 1 : MB_CUR_MAX);
        if (size < 0)
            return -1;
        text.at += size;
        if (out)
            put_wide(out, c);
    }
    return count;
}

static void put_text(struct sink *sink, const struct directive *directive, struct text text) {
    size_t count = convert_text(NULL, directive, text);
    if (count == (size_t)-1) {
        sink->failed = true;
        return;
    }
    size_t trailing = __field_begin(sink, directive, "", count);
    convert_text((struct wide_sink *)sink, directive, text);
    sink_repeat(sink, ' ', trailing);
}

static int print_wide(struct wide_sink *out, const wchar_t *format, va_list arguments) {
    char short_format[SHORT_FORMAT_SIZE];
    size_t size = wcslen(format) * UTF8_MAX + 1;
    char *narrow = size <= sizeof short_format ? short_format : malloc(size);
    if (!narrow)
        return -1;
    out->sink = (struct sink){.overflow = decode, .put_text = put_text};
    int count = __utf8_from_wide(narrow, format) ? __print(&out->sink, narrow, arguments) : -1;
    if (narrow != short_format)
        free(narrow);
    return count;
}

int vfwprintf(FILE *stream, const wchar_t *format, va_list arguments) {
    struct wide_sink out = {.stream = stream};
    lock_stream(stream);
    int count = fwide(stream, 1) > 0 ? print_wide(&out, format, arguments) : -1;
    unlock_stream(stream);
    return count;
}

int vswprintf(wchar_t *buffer, size_t size, const wchar_t *format, va_list arguments) {
    if (size == 0) {
        errno = EOVERFLOW;
        return -1;
    }
    struct wide_sink out = {.at = buffer, .room = size - 1};
    int count = print_wide(&out, format, arguments);
    *out.at = L'\0';
    return count;
}

int vwprintf(const wchar_t *format, va_list arguments) {
    return vfwprintf(stdout, format, arguments);
}

int wprintf(const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vfwprintf(stdout, format, arguments));
}

int fwprintf(FILE *stream, const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vfwprintf(stream, format, arguments));
}

int swprintf(wchar_t *buffer, size_t size, const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vswprintf(buffer, size, format, arguments));
}
