/* The scanf and wscanf families: each member is the scanner with a source. */
#include <wchar.h>

#include "libc/format/forward.h"
#include "libc/format/scan.h"
#include "libc/stdio/stream.h"

static int get_from_text(struct source *source) {
    unsigned c = text_peek(&source->text);
    if (c == '\0')
        return EOF;
    text_advance(&source->text);
    return c;
}

static int get_narrow(struct source *source) {
    return get_byte(source->stream);
}

static void unget_narrow(struct source *source, int c) {
    __stream_unget(source->stream, c);
}

static int get_wide(struct source *source) {
    wint_t c = fgetwc(source->stream);
    return c == WEOF ? EOF : (int)c;
}

static void unget_wide(struct source *source, int c) {
    ungetwc(c, source->stream);
}

static int scan_stream(struct source *source, struct text format, va_list arguments) {
    lock_stream(source->stream);
    int assigned = __scan(source, format, arguments);
    unlock_stream(source->stream);
    return assigned;
}

int vfscanf(FILE *stream, const char *format, va_list arguments) {
    struct source source = {.get = get_narrow, .unget = unget_narrow, .stream = stream};
    return scan_stream(&source, (struct text){format, false}, arguments);
}

int vfwscanf(FILE *stream, const wchar_t *format, va_list arguments) {
    struct source source = {.get = get_wide, .unget = unget_wide, .stream = stream};
    return scan_stream(&source, (struct text){(const char *)format, true}, arguments);
}

int vsscanf(const char *text, const char *format, va_list arguments) {
    struct source source = {.get = get_from_text, .text = {text, false}};
    return __scan(&source, (struct text){format, false}, arguments);
}

int vswscanf(const wchar_t *text, const wchar_t *format, va_list arguments) {
    struct source source = {.get = get_from_text, .text = {(const char *)text, true}};
    return __scan(&source, (struct text){(const char *)format, true}, arguments);
}

int vscanf(const char *format, va_list arguments) {
    return vfscanf(stdin, format, arguments);
}

int vwscanf(const wchar_t *format, va_list arguments) {
    return vfwscanf(stdin, format, arguments);
}

int scanf(const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vfscanf(stdin, format, arguments));
}

int fscanf(FILE *stream, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vfscanf(stream, format, arguments));
}

int sscanf(const char *text, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vsscanf(text, format, arguments));
}

int wscanf(const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vfwscanf(stdin, format, arguments));
}

int fwscanf(FILE *stream, const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vfwscanf(stream, format, arguments));
}

int swscanf(const wchar_t *text, const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, vswscanf(text, format, arguments));
}

// glibc's headers rename these functions, and other compilers' objects ask for those names.
#define GLIBC_NAME(name) extern __typeof__(name) __isoc99_##name __attribute__((alias(#name)))

GLIBC_NAME(scanf);
GLIBC_NAME(fscanf);
GLIBC_NAME(sscanf);
GLIBC_NAME(vscanf);
GLIBC_NAME(vfscanf);
GLIBC_NAME(vsscanf);
