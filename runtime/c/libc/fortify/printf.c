/* The checked printf family. If `is_strict`, a format may not skip a numbered argument, nor have %n if the
   program could have changed it. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <wchar.h>

#include "libc/format/forward.h"
#include "libc/format/length.h"
#include "libc/fortify/room.h"
#include "system/system.h"

/* Has the kernel store the byte that is there already. False also if there is no way to tell. */
static bool is_writable(const char *byte) {
    int saved_errno = errno, ends[2];
    bool writable = false;
    if (pipe2(ends, O_CLOEXEC) == 0) {
        writable = write(ends[1], byte, 1) == 1 && read(ends[0], (char *)byte, 1) == 1;
        close(ends[0]);
        close(ends[1]);
    }
    errno = saved_errno;
    return writable;
}

/* Whether the character can be part of a flag, a width or a precision. */
static bool is_option(unsigned c) {
    return c == 'I' || (c >= ' ' && c <= '9' && c != '%');
}

/* Skips to a directive's conversion. Returns a bit for each numbered argument; the 64th on share one. */
static uint64_t skip_options(struct text *format) {
    enum { LAST_BIT = 63 };
    uint64_t places = 0;
    for (unsigned c; is_option(c = text_peek(format));) {
        int place = read_place(format);
        if (place)
            places |= UINT64_C(1) << (place <= LAST_BIT ? place - 1 : LAST_BIT);
        else if (c - '0' < 10)
            read_count(format);
        else
            text_advance(format);
    }
    read_length(format);
    return places;
}

static inline void check_text(struct text format) {
    uint64_t places = 0;
    for (; text_peek(&format); text_advance(&format)) {
        if (!text_accept(&format, '%'))
            continue;
        places |= skip_options(&format);
        if (text_peek(&format) == 'n' && is_writable(format.at))
            __abort_with("a format in writable memory has %n\n");
        if (!text_peek(&format))
            break;
    }
    if (places & (places + 1))
        __abort_with("a format skips a numbered argument\n");
}

static const char *checked(int is_strict, const char *format) {
    if (is_strict)
        check_text((struct text){format, false});
    return format;
}

static const wchar_t *checked_wide(int is_strict, const wchar_t *format) {
    if (is_strict)
        check_text((struct text){(const char *)format, true});
    return format;
}

int __vsprintf_chk(char *to, int is_strict, size_t room, const char *format, va_list arguments) {
    int length = vsnprintf(to, room, checked(is_strict, format), arguments);
    require_room((size_t)length + 1, room);
    return length;
}

int __vsnprintf_chk(char *to, size_t size, int is_strict, size_t room, const char *format, va_list arguments) {
    require_room(size, room);
    return vsnprintf(to, size, checked(is_strict, format), arguments);
}

int __vswprintf_chk(wchar_t *to, size_t size, int is_strict, size_t room, const wchar_t *format,
                    va_list arguments) {
    require_room(size, room);
    return vswprintf(to, size, checked_wide(is_strict, format), arguments);
}

int __vprintf_chk(int is_strict, const char *format, va_list arguments) {
    return vprintf(checked(is_strict, format), arguments);
}

int __vfprintf_chk(FILE *stream, int is_strict, const char *format, va_list arguments) {
    return vfprintf(stream, checked(is_strict, format), arguments);
}

int __vdprintf_chk(int fd, int is_strict, const char *format, va_list arguments) {
    return vdprintf(fd, checked(is_strict, format), arguments);
}

int __vasprintf_chk(char **text, int is_strict, const char *format, va_list arguments) {
    return vasprintf(text, checked(is_strict, format), arguments);
}

int __vwprintf_chk(int is_strict, const wchar_t *format, va_list arguments) {
    return vwprintf(checked_wide(is_strict, format), arguments);
}

int __vfwprintf_chk(FILE *stream, int is_strict, const wchar_t *format, va_list arguments) {
    return vfwprintf(stream, checked_wide(is_strict, format), arguments);
}

int __sprintf_chk(char *to, int is_strict, size_t room, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, __vsprintf_chk(to, is_strict, room, format, arguments));
}

int __snprintf_chk(char *to, size_t size, int is_strict, size_t room, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, __vsnprintf_chk(to, size, is_strict, room, format, arguments));
}

int __swprintf_chk(wchar_t *to, size_t size, int is_strict, size_t room, const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, __vswprintf_chk(to, size, is_strict, room, format, arguments));
}

int __printf_chk(int is_strict, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, __vprintf_chk(is_strict, format, arguments));
}

int __fprintf_chk(FILE *stream, int is_strict, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, __vfprintf_chk(stream, is_strict, format, arguments));
}

int __dprintf_chk(int fd, int is_strict, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, __vdprintf_chk(fd, is_strict, format, arguments));
}

int __asprintf_chk(char **text, int is_strict, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, __vasprintf_chk(text, is_strict, format, arguments));
}

int __wprintf_chk(int is_strict, const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, __vwprintf_chk(is_strict, format, arguments));
}

int __fwprintf_chk(FILE *stream, int is_strict, const wchar_t *format, ...) {
    RETURN_WITH_ARGUMENTS(format, __vfwprintf_chk(stream, is_strict, format, arguments));
}
