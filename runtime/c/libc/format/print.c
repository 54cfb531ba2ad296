/* The formatter: directives, their arguments, and every conversion but those of floats. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <wchar.h>

#include "libc/format/print.h"
#include "system/string/errors.h"

/* Up to this size a loop copies faster than a call does. */
enum { SHORT_COPY = 8 };

__attribute__((noinline)) void __sink_put(struct sink *sink, const char *data, size_t size) {
    char *at = sink->at;
    sink->count += size;
    if (size > (size_t)(sink->end - at)) {
        sink->overflow(sink, data, size);
        return;
    }
    sink->at = at + size;
    if (size > SHORT_COPY)
        memcpy(at, data, size);
    else
        while (size-- > 0)
            *at++ = *data++;
}

__attribute__((noinline)) void __sink_fill(struct sink *sink, char c, size_t count) {
    static const char zeros[] = "0000000000000000", spaces[] = "                ";
    while (count > 0) {
        size_t step = count < sizeof zeros - 1 ? count : sizeof zeros - 1;
        __sink_put(sink, c == '0' ? zeros : spaces, step);
        count -= step;
    }
}

size_t __field_begin(struct sink *sink, const struct directive *directive, const char *prefix, size_t size) {
    size_t prefix_size = 0, width = directive->width;
    while (prefix[prefix_size])
        prefix_size++;
    size_t padding = width > size + prefix_size ? width - size - prefix_size : 0;
    int placement = directive->flags & (FLAG_LEFT | FLAG_ZEROS);
    if (padding && placement == 0)
        sink_repeat(sink, ' ', padding);
    if (prefix_size)
        __sink_put(sink, prefix, prefix_size);
    if (placement == FLAG_ZEROS)
        sink_repeat(sink, '0', padding);
    return placement & FLAG_LEFT ? padding : 0;
}

__attribute__((noinline)) char *__decimal_digits(char *end, uintmax_t value) {
    /* Two digits a step halve the chain of multiplications that wait for each other. */
    for (; value >= 10; value /= 100) {
        unsigned pair = value % 100;
        *--end = '0' + pair % 10;
        *--end = '0' + pair / 10;
    }
    if (value)
        *--end = '0' + value;
    return end;
}

static void put_integer(struct sink *sink, struct directive *directive, uintmax_t value, const char *prefix) {
    char buffer[sizeof value * CHAR_BIT], *end = buffer + sizeof buffer, *digits = end;
    unsigned kind = fold_case(directive->conversion);
    int bits_per_digit = kind == 'x' ? 4 : kind == 'o' ? 3 : kind == 'b' ? 1 : 0;
    if (bits_per_digit == 0)
        digits = __decimal_digits(end, value);
    else
        for (; value; value >>= bits_per_digit)
            *--digits = hex_digit(directive, value & ((1u << bits_per_digit) - 1));

    size_t size = end - digits, least = directive->precision < 0 ? 1 : directive->precision;
    size_t zeros = least > size ? least - size : kind == 'o' && (directive->flags & FLAG_ALTERNATE);
    if (directive->precision >= 0)
        directive->flags &= ~FLAG_ZEROS;
    size_t trailing = __field_begin(sink, directive, prefix, zeros + size);
    sink_repeat(sink, '0', zeros);
    __sink_put(sink, digits, size);
    sink_repeat(sink, ' ', trailing);
}

SHARED void put_signed(struct sink *sink, struct directive *directive, intmax_t value) {
    enum length length = directive->length;
    value = length == LENGTH_CHAR ? (signed char)value : length == LENGTH_SHORT ? (short)value : value;
    uintmax_t magnitude = value < 0 ? -(uintmax_t)value : (uintmax_t)value;
    put_integer(sink, directive, magnitude, sign_prefix(directive, value < 0));
}

static void put_unsigned(struct sink *sink, struct directive *directive, uintmax_t value) {
    static const uintmax_t masks[] = {UINT_MAX, UCHAR_MAX, USHRT_MAX, ULONG_MAX, ULLONG_MAX};
    value &= masks[directive->length];
    char conversion = directive->conversion, prefix[] = {'0', conversion, '\0'};
    bool prefixed = value && (directive->flags & FLAG_ALTERNATE) && conversion != 'u' && conversion != 'o';
    put_integer(sink, directive, value, prefixed ? prefix : "");
}

/* Converts whole characters up to the precision, and returns their size. With no sink it only measures. */
RARE size_t put_multibyte(struct sink *sink, const struct directive *directive, const wchar_t *text) {
    size_t size = 0, limit = directive->precision < 0 ? SIZE_MAX : (size_t)directive->precision;
    for (; size < limit && (*text || directive->conversion == 'c'); text++) {
        char bytes[MB_LEN_MAX];
        size_t step = wcrtomb(bytes, *text, NULL);
        if (step == (size_t)-1)
            return step;
        if (step > limit - size)
            break;
        if (sink)
            __sink_put(sink, bytes, step);
        size += step;
        if (directive->conversion == 'c')
            break;
    }
    return size;
}

/* Prints a string, or for %c its first character, even a null one. */
static void put_text(struct sink *sink, struct directive *directive, const void *text, bool wide) {
    directive->flags &= ~FLAG_ZEROS;
    if (sink->put_text) {
        sink->put_text(sink, directive, (struct text){text, wide});
        return;
    }
    size_t most = directive->precision < 0 ? SIZE_MAX : (size_t)directive->precision;
    size_t size = wide                           ? put_multibyte(NULL, directive, text)
                  : directive->conversion == 'c' ? 1
                                                 : strnlen(text, most);
    if (size == (size_t)-1) {
        sink->failed = true;
        return;
    }
    size_t trailing = __field_begin(sink, directive, "", size);
    if (wide)
        put_multibyte(sink, directive, text);
    else
        __sink_put(sink, text, size);
    sink_repeat(sink, ' ', trailing);
}

static void put_character(struct sink *sink, struct directive *directive, wchar_t wide) {
    char narrow = wide;
    directive->precision = -1;
    if (directive->length == LENGTH_LONG)
        put_text(sink, directive, &wide, true);
    else
        put_text(sink, directive, &narrow, false);
}

static void put_string(struct sink *sink, struct directive *directive, const void *text) {
    static const char null[] = "(null)";
    if (text)
        put_text(sink, directive, text, directive->length == LENGTH_LONG);
    else
        put_text(sink, directive, (unsigned)directive->precision >= sizeof null - 1 ? null : "", false);
}

static void put_pointer(struct sink *sink, struct directive *directive, const void *pointer) {
    if (pointer) {
        directive->conversion = 'x';
        char prefix[] = {*sign_prefix(directive, false), '0', 'x', '\0'};
        put_integer(sink, directive, (uintptr_t)pointer, prefix + !prefix[0]);
    } else {
        directive->precision = -1;
        put_text(sink, directive, "(nil)", false);
    }
}

/* %m is the message of errno. %#m is its name, or else its number. */
RARE void put_error(struct sink *sink, struct directive *directive) {
    char buffer[ERROR_TEXT_SIZE], *text = buffer;
    int error = errno;
    bool wants_name = directive->flags & FLAG_ALTERNATE;
    if (!__error_text(buffer, error, wants_name)) {
        if (wants_name && error) {
            put_signed(sink, directive, error);
            return;
        }
        buffer[sizeof buffer - 1] = '\0';
        text = __decimal_digits(buffer + sizeof buffer - 1, error < 0 ? -(intmax_t)error : error);
        if (error <= 0)
            *--text = error ? '-' : '0';
        if (error)
            text = memcpy(text - (sizeof UNKNOWN_ERROR - 1), UNKNOWN_ERROR, sizeof UNKNOWN_ERROR - 1);
    }
    put_text(sink, directive, text, false);
}

enum type { TYPE_NONE, TYPE_INT, TYPE_LONG_LONG, TYPE_POINTER, TYPE_DOUBLE, TYPE_LONG_DOUBLE };

union argument {
    intmax_t integer;
    void *pointer;
    union float_bits real;
};

/* Which arguments a directive takes: a place counted from one, or one of these. */
enum { NO_ARGUMENT = -1, NEXT_ARGUMENT = 0 };
struct sources {
    int value, width, precision;
    enum type type;
};

struct arguments {
    const char *format;
    va_list first, next;
};

/* Sets of letters, which take less room than a switch does. */
#define LETTER(c) (UINT64_C(1) << ((c) - 'A'))
#define EITHER_CASE(c) (LETTER(c) | LETTER((c) - 'a' + 'A'))
#define INTEGERS (LETTER('d') | LETTER('i') | LETTER('u') | LETTER('o') | EITHER_CASE('x') | EITHER_CASE('b'))
#define POINTERS (LETTER('s') | LETTER('p') | LETTER('n'))
#define FLOATS (EITHER_CASE('a') | EITHER_CASE('e') | EITHER_CASE('f') | EITHER_CASE('g'))

static enum type argument_type(const struct directive *directive) {
    enum length length = directive->length;
    char conversion = directive->conversion;
    uint64_t letter = conversion >= 'A' && conversion <= 'z' ? LETTER(conversion) : 0;
    if (letter & INTEGERS)
        return length >= FIRST_64_BIT_LENGTH ? TYPE_LONG_LONG : TYPE_INT;
    if (letter & FLOATS)
        return length == LENGTH_LONG_LONG ? TYPE_LONG_DOUBLE : TYPE_DOUBLE;
    return letter & POINTERS ? TYPE_POINTER : conversion == 'c' ? TYPE_INT : TYPE_NONE;
}

static int flag_of(unsigned c) {
    static const unsigned char flags['0' + 1 - ' '] = {
        ['-' - ' '] = FLAG_LEFT,      ['+' - ' '] = FLAG_PLUS,  [' ' - ' '] = FLAG_SPACE,
        ['#' - ' '] = FLAG_ALTERNATE, ['0' - ' '] = FLAG_ZEROS, ['\'' - ' '] = FLAG_LOCALE,
    };
    return c - ' ' < sizeof flags ? flags[c - ' '] : c == 'I' ? FLAG_LOCALE : 0;
}

/* Reads a width or a precision, or the star that stands for one. Returns where it ends. */
SHARED const char *read_amount(const char *start, int *amount, int *source) {
    struct text format = {start, false};
    if (text_accept(&format, '*'))
        *source = read_place(&format);
    else
        *amount = read_count(&format);
    return format.at;
}

/* Reads from after the %, and returns where the directive ends. */
static const char *read_directive(const char *start, struct directive *directive, struct sources *sources) {
    struct text format = {start, false};
    *directive = (struct directive){.precision = -1};
    sources->value = NEXT_ARGUMENT;
    sources->width = sources->precision = NO_ARGUMENT;
    if (text_peek(&format) < 'a') {
        sources->value = read_place(&format);
        for (int flag; (flag = flag_of(text_peek(&format))); text_advance(&format))
            directive->flags |= flag;
        format.at = read_amount(format.at, &directive->width, &sources->width);
    }
    if (text_accept(&format, '.'))
        format.at = read_amount(format.at, &directive->precision, &sources->precision);
    directive->length = read_length(&format);
    directive->conversion = *format.at;
    if (*format.at == 'C' || *format.at == 'S') {
        directive->conversion = fold_case(*format.at);
        directive->length = LENGTH_LONG;
    }
    sources->type = argument_type(directive);
    return *format.at ? format.at + 1 : format.at;
}

static void pop(va_list *list, enum type type, union argument *argument) {
    switch (type) {
    case TYPE_NONE: break;
    case TYPE_INT: argument->integer = va_arg(*list, int); break;
    case TYPE_LONG_LONG: argument->integer = va_arg(*list, long long); break;
    case TYPE_POINTER: argument->pointer = va_arg(*list, void *); break;
    case TYPE_DOUBLE: argument->real.as_double = va_arg(*list, double); break;
    case TYPE_LONG_DOUBLE: argument->real.as_long_double = va_arg(*list, long double); break;
    }
}

/* An argument that no conversion names is a width or a precision. */
static enum type type_at_place(const char *format, int place) {
    while (*format) {
        if (*format++ != '%')
            continue;
        struct directive directive;
        struct sources sources;
        format = read_directive(format, &directive, &sources);
        if (sources.value == place)
            return sources.type;
    }
    return TYPE_INT;
}

/* Numbered arguments are rare and few, so each is found by walking the list again: no table, no limit. */
RARE void fetch_numbered(struct arguments *arguments, int place, enum type type, union argument *argument) {
    va_list list;
    va_copy(list, arguments->first);
    for (int earlier = 1; earlier < place; earlier++)
        pop(&list, type_at_place(arguments->format, earlier), argument);
    pop(&list, type, argument);
    va_end(list);
}

static void fetch(struct arguments *arguments, int place, enum type type, union argument *argument) {
    if (place == NEXT_ARGUMENT)
        pop(&arguments->next, type, argument);
    else
        fetch_numbered(arguments, place, type, argument);
}

static void convert(struct sink *sink, struct directive *directive, enum type type,
                    union argument *argument) {
    char conversion = directive->conversion;
    if (type >= TYPE_DOUBLE)
        __print_float(sink, directive, &argument->real);
    else if (conversion == 'd' || conversion == 'i')
        put_signed(sink, directive, argument->integer);
    else if (conversion == 's')
        put_string(sink, directive, argument->pointer);
    else if (conversion == 'c')
        put_character(sink, directive, argument->integer);
    else if (conversion == 'p')
        put_pointer(sink, directive, argument->pointer);
    else if (conversion == 'n')
        store_integer(argument->pointer, directive->length, sink->count);
    else
        put_unsigned(sink, directive, argument->integer);
}

/* Prints the directive at `start`, and returns where it ends. An unknown one is printed as it stands. */
static const char *put_directive(struct sink *sink, const char *start, struct arguments *arguments) {
    struct directive directive;
    struct sources sources;
    union argument argument;
    const char *end = read_directive(start + 1, &directive, &sources);
    if (sources.width != NO_ARGUMENT) {
        fetch(arguments, sources.width, TYPE_INT, &argument);
        directive.flags |= argument.integer < 0 ? FLAG_LEFT : 0;
        intmax_t width = argument.integer < 0 ? -argument.integer : argument.integer;
        directive.width = width > INT_MAX ? INT_MAX : width;
    }
    if (sources.precision != NO_ARGUMENT) {
        fetch(arguments, sources.precision, TYPE_INT, &argument);
        directive.precision = argument.integer;
    }
    if (sources.type != TYPE_NONE) {
        fetch(arguments, sources.value, sources.type, &argument);
        convert(sink, &directive, sources.type, &argument);
    } else if (directive.conversion == 'm') {
        put_error(sink, &directive);
    } else if (directive.conversion) {
        __sink_put(sink, start, directive.conversion == '%' ? 1 : end - start);
    } else {
        errno = EINVAL;
        sink->failed = true;
    }
    return end;
}

int __print(struct sink *sink, const char *format, va_list list) {
    struct arguments arguments;
    arguments.format = format;
    va_copy(arguments.first, list);
    va_copy(arguments.next, list);
    while (*format && !sink->failed) {
        const char *start = format;
        while (*format && *format != '%')
            format++;
        if (format > start)
            __sink_put(sink, start, format - start);
        else
            format = put_directive(sink, format, &arguments);
        if (sink->count > INT_MAX) {
            errno = EOVERFLOW;
            sink->failed = true;
        }
    }
    va_end(arguments.first);
    va_end(arguments.next);
    return sink->failed ? -1 : (int)sink->count;
}
