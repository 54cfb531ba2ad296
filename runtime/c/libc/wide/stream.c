/* Wide characters on streams. The buffer holds bytes, converted as they pass in the current locale. */
#include <errno.h>

#include "libc/stdio/stream.h"
#include "libc/wide/encoding.h"

int fwide(FILE *stream, int mode) {
    lock_stream(stream);
    if (mode != 0)
        orient(stream, mode > 0 ? STREAM_WIDE : STREAM_NARROW);
    int flags = stream->flags;
    unlock_stream(stream);
    return flags & STREAM_WIDE ? 1 : flags & STREAM_NARROW ? -1 : 0;
}

static wint_t get_wide(FILE *stream) {
    orient(stream, STREAM_WIDE);
    mbstate_t state = {0};
    for (int byte; (byte = get_byte(stream)) != EOF;) {
        wchar_t c;
        size_t used = mbrtowc(&c, &(char){byte}, 1, &state);
        if (used == (size_t)-1) {
            stream->flags |= STREAM_FAILED;
            return WEOF;
        }
        if (used != (size_t)-2)
            return c;
    }
    if (!mbsinit(&state)) {
        stream->flags |= STREAM_FAILED;
        errno = EILSEQ;
    }
    return WEOF;
}

static bool put_wide(wchar_t c, FILE *stream) {
    orient(stream, STREAM_WIDE);
    char bytes[UTF8_MAX];
    size_t size = wcrtomb(bytes, c, NULL);
    if (size == (size_t)-1) {
        stream->flags |= STREAM_FAILED;
        return false;
    }
    return __stream_write(stream, bytes, size) == size;
}

wint_t fgetwc(FILE *stream) {
    lock_stream(stream);
    wint_t c = get_wide(stream);
    unlock_stream(stream);
    return c;
}

wint_t getwc(FILE *stream) {
    return fgetwc(stream);
}

wint_t getwchar(void) {
    return fgetwc(stdin);
}

wint_t ungetwc(wint_t c, FILE *stream) {
    char bytes[UTF8_MAX];
    size_t size = c == WEOF ? (size_t)-1 : wcrtomb(bytes, c, NULL);
    if (size == (size_t)-1)
        return WEOF;
    lock_stream(stream);
    orient(stream, STREAM_WIDE);
    size_t left = size;
    while (left > 0 && __stream_unget(stream, bytes[left - 1]) != EOF)
        left--;
    if (left > 0 && left < size)
        stream->read_at += size - left;
    unlock_stream(stream);
    return left == 0 ? c : WEOF;
}

wchar_t *fgetws(wchar_t *line, int size, FILE *stream) {
    if (size <= 0)
        return NULL;
    int length = 0;
    wint_t c = 0;
    lock_stream(stream);
    while (length < size - 1 && c != L'\n' && (c = get_wide(stream)) != WEOF)
        line[length++] = c;
    bool failed = c == WEOF && (length == 0 || !(stream->flags & STREAM_AT_END));
    unlock_stream(stream);
    if (failed)
        return NULL;
    line[length] = L'\0';
    return line;
}

wint_t fputwc(wchar_t c, FILE *stream) {
    lock_stream(stream);
    bool written = put_wide(c, stream);
    unlock_stream(stream);
    return written ? (wint_t)c : WEOF;
}

wint_t putwc(wchar_t c, FILE *stream) {
    return fputwc(c, stream);
}

wint_t putwchar(wchar_t c) {
    return fputwc(c, stdout);
}

int fputws(const wchar_t *text, FILE *stream) {
    lock_stream(stream);
    while (*text && put_wide(*text, stream))
        text++;
    unlock_stream(stream);
    return *text ? EOF : 1;
}
