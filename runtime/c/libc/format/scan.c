/* The scanner. It looks one character ahead. A number is first gathered as the longest text that could
   begin one, and then given to strtol or strtod. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "libc/format/length.h"
#include "libc/format/scan.h"

enum { NOT_READ = EOF - 1, SHORT_ITEM_SIZE = 128 };

enum outcome { MATCHED, MISMATCHED, INPUT_ENDED };

struct scanner {
    struct source *source;
    bool wide;
    int ahead;       /* the character that was looked at but not taken, or NOT_READ */
    size_t taken;    /* for %n */
    size_t width;    /* how many more characters the current item may have */
    char *item;      /* what has been gathered of it */
    size_t size, capacity;
    bool out_of_memory;
    char short_item[SHORT_ITEM_SIZE];
};

struct directive {
    void *target; /* null if the item is only skipped */
    bool allocates;
    enum length length;
    unsigned conversion;
    struct text set; /* for %[: the text after the bracket */
};

static int peek(struct scanner *scanner) {
    if (scanner->width == 0)
        return EOF;
    if (scanner->ahead == NOT_READ)
        scanner->ahead = scanner->source->get(scanner->source);
    return scanner->ahead;
}

static int take(struct scanner *scanner) {
    int c = scanner->ahead;
    scanner->ahead = NOT_READ;
    scanner->taken++;
    scanner->width--;
    return c;
}

static bool is_blank(const struct scanner *scanner, int c) {
    return scanner->wide ? iswspace(c) : is_space(c);
}

static void skip_spaces(struct scanner *scanner) {
    while (is_blank(scanner, peek(scanner)))
        take(scanner);
}

static void append(struct scanner *scanner, const void *data, size_t size) {
    if (size > scanner->capacity - scanner->size) {
        bool is_short = scanner->item == scanner->short_item;
        char *moved = realloc(is_short ? NULL : scanner->item, 2 * scanner->capacity);
        if (!moved) {
            scanner->out_of_memory = true;
            return;
        }
        scanner->item = is_short ? memcpy(moved, scanner->item, scanner->size) : moved;
        scanner->capacity *= 2;
    }
    for (size_t i = 0; i < size; i++)
        scanner->item[scanner->size++] = ((const char *)data)[i];
}

static bool gather_if(struct scanner *scanner, bool wanted) {
    if (wanted)
        append(scanner, &(char){take(scanner)}, 1);
    return wanted;
}

static bool gather(struct scanner *scanner, int c) {
    return gather_if(scanner, peek(scanner) == c);
}

static bool gather_letter(struct scanner *scanner, unsigned lower_case) {
    return gather_if(scanner, fold_case(peek(scanner)) == lower_case);
}

static bool gather_word(struct scanner *scanner, const char *word) {
    while (*word && gather_letter(scanner, *word))
        word++;
    return !*word;
}

static void gather_sign(struct scanner *scanner) {
    gather_if(scanner, peek(scanner) == '+' || peek(scanner) == '-');
}

static bool gather_digits(struct scanner *scanner, unsigned base) {
    bool any = false;
    while (gather_if(scanner, digit_value(peek(scanner)) < base))
        any = true;
    return any;
}

static enum outcome scan_integer(struct scanner *scanner, const struct directive *directive, unsigned base) {
    gather_sign(scanner);
    bool zero = gather(scanner, '0');
    if (zero && (base == 0 || base == 16) && gather_letter(scanner, 'x'))
        base = 16;
    else if (zero && base == 2 && gather_letter(scanner, 'b'))
        scanner->size--; /* strtol does not know this prefix */
    else if (base == 0)
        base = zero ? 8 : 10;
    if (!gather_digits(scanner, base) && !zero)
        return MISMATCHED;
    append(scanner, "", 1);
    if (!directive->target || scanner->out_of_memory)
        return MATCHED;
    bool is_signed = directive->conversion == 'd' || directive->conversion == 'i';
    uintmax_t value = is_signed ? (uintmax_t)strtoimax(scanner->item, NULL, base)
                                : strtoumax(scanner->item, NULL, base);
    if (directive->conversion == 'p')
        *(void **)directive->target = (void *)(uintptr_t)value;
    else
        store_integer(directive->target, directive->length, value);
    return MATCHED;
}

static enum outcome scan_pointer(struct scanner *scanner, const struct directive *directive) {
    if (!gather(scanner, '('))
        return scan_integer(scanner, directive, 16);
    if (!gather_word(scanner, "nil") || !gather(scanner, ')'))
        return MISMATCHED;
    if (directive->target)
        *(void **)directive->target = NULL;
    return MATCHED;
}

static bool gather_nan_payload(struct scanner *scanner) {
    if (!gather(scanner, '('))
        return true;
    while (gather_digits(scanner, MAX_BASE) || gather(scanner, '_'))
        continue;
    return gather(scanner, ')');
}

/* An exponent that lacks its digits is consumed and ignored, as programs on Linux expect. */
static bool gather_float(struct scanner *scanner) {
    gather_sign(scanner);
    if (gather_letter(scanner, 'i'))
        return gather_word(scanner, "nf") && (!gather_letter(scanner, 'i') || gather_word(scanner, "nity"));
    if (gather_letter(scanner, 'n'))
        return gather_word(scanner, "an") && gather_nan_payload(scanner);
    bool zero = gather(scanner, '0');
    unsigned base = zero && gather_letter(scanner, 'x') ? 16 : 10;
    bool any = gather_digits(scanner, base) || (zero && base == 10);
    if (gather(scanner, '.'))
        any |= gather_digits(scanner, base);
    if (any && gather_letter(scanner, base == 16 ? 'p' : 'e')) {
        gather_sign(scanner);
        gather_digits(scanner, 10);
    }
    return any;
}

static enum outcome scan_float(struct scanner *scanner, const struct directive *directive) {
    if (!gather_float(scanner))
        return MISMATCHED;
    append(scanner, "", 1);
    if (!directive->target || scanner->out_of_memory)
        return MATCHED;
    if (directive->length == LENGTH_LONG_LONG)
        *(long double *)directive->target = strtold(scanner->item, NULL);
    else if (directive->length == LENGTH_LONG)
        *(double *)directive->target = strtod(scanner->item, NULL);
    else
        *(float *)directive->target = strtof(scanner->item, NULL);
    return MATCHED;
}

/* Walks a set to its closing bracket, or to the end of a malformed format, and looks for `c` in it. */
static bool walk_set(struct text *set, unsigned c) {
    bool inverted = text_accept(set, '^'), found = false;
    for (bool first = true; text_peek(set) && (first || text_peek(set) != ']'); first = false) {
        unsigned low = text_peek(set), high = low;
        text_advance(set);
        struct text range = *set;
        if (text_accept(&range, '-') && text_peek(&range) != ']' && text_peek(&range) >= low) {
            high = text_peek(&range);
            *set = range;
        }
        found |= low <= c && c <= high;
    }
    return found != inverted;
}

static bool belongs(const struct scanner *scanner, const struct directive *directive, int c) {
    struct text set = directive->set;
    if (c == EOF)
        return false;
    if (directive->conversion == '[')
        return walk_set(&set, c);
    return directive->conversion == 'c' || !is_blank(scanner, c);
}

/* Appends a character of the input in the width that the target has. */
static bool append_converted(struct scanner *scanner, int c, bool to_wide, mbstate_t *state) {
    char bytes[MB_LEN_MAX] = {c};
    wchar_t wide = c;
    size_t size = 1;
    if (scanner->wide != to_wide)
        size = to_wide ? mbrtowc(&wide, bytes, 1, state) : wcrtomb(bytes, wide, state);
    if (size == (size_t)-1)
        return false;
    if (size == (size_t)-2)
        scanner->width++; /* the width counts whole characters */
    else if (to_wide)
        append(scanner, &wide, sizeof wide);
    else
        append(scanner, bytes, size);
    return true;
}

static enum outcome scan_text(struct scanner *scanner, const struct directive *directive) {
    bool to_wide = directive->length == LENGTH_LONG;
    size_t start = scanner->taken;
    mbstate_t state = {0};
    while (belongs(scanner, directive, peek(scanner))) {
        int c = take(scanner);
        if (directive->target && !append_converted(scanner, c, to_wide, &state))
            return INPUT_ENDED;
    }
    if (scanner->taken == start)
        return MISMATCHED;
    if (!directive->target)
        return MATCHED;
    if (directive->conversion != 'c')
        append(scanner, L"", to_wide ? sizeof(wchar_t) : 1);
    void *target = directive->target;
    if (directive->allocates && !(target = *(void **)target = malloc(scanner->size)))
        return INPUT_ENDED;
    memcpy(target, scanner->item, scanner->size);
    return MATCHED;
}

static enum outcome scan_item(struct scanner *scanner, const struct directive *directive) {
    if (peek(scanner) == EOF)
        return INPUT_ENDED;
    scanner->size = 0;
    switch (directive->conversion) {
    case 'd': case 'u':
        return scan_integer(scanner, directive, 10);
    case 'i':
        return scan_integer(scanner, directive, 0);
    case 'b':
        return scan_integer(scanner, directive, 2);
    case 'o':
        return scan_integer(scanner, directive, 8);
    case 'x': case 'X':
        return scan_integer(scanner, directive, 16);
    case 'p':
        return scan_pointer(scanner, directive);
    case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
        return scan_float(scanner, directive);
    case 'c': case 's': case '[':
        return scan_text(scanner, directive);
    default:
        return MISMATCHED;
    }
}

static enum outcome scan_literal(struct scanner *scanner, int c) {
    if (peek(scanner) != c)
        return peek(scanner) == EOF ? INPUT_ENDED : MISMATCHED;
    take(scanner);
    return MATCHED;
}

/* A place of zero means the next argument. Numbered ones leave the list where it is. */
static void *fetch_target(va_list *arguments, int place) {
    if (place == 0)
        return va_arg(*arguments, void *);
    va_list list;
    va_copy(list, *arguments);
    void *target = NULL;
    while (place-- > 0)
        target = va_arg(list, void *);
    va_end(list);
    return target;
}

/* Returns whether the item is only skipped. The other flags allow groups and digits that no locale has. */
static bool read_flags(struct text *format) {
    for (bool skips = false;;) {
        if (text_accept(format, '*'))
            skips = true;
        else if (!text_accept(format, '\'') && !text_accept(format, 'I'))
            return skips;
    }
}

/* Carries out the directive that follows a %, and counts it in `assigned` if it stores an item. */
static enum outcome scan_directive(struct scanner *scanner, struct text *format, va_list *arguments,
                                   int *assigned) {
    struct directive directive;
    int place = read_place(format);
    bool skips = read_flags(format);
    size_t width = read_count(format);
    directive.allocates = text_accept(format, 'm');
    directive.length = read_length(format);
    unsigned conversion = text_peek(format);
    if (conversion == 'C' || conversion == 'S')
        conversion = fold_case(conversion), directive.length = LENGTH_LONG;
    if (conversion == '\0')
        return MISMATCHED;
    text_advance(format);
    if (conversion == '%') {
        skip_spaces(scanner);
        return scan_literal(scanner, '%');
    }
    directive.target = skips ? NULL : fetch_target(arguments, place);
    directive.conversion = conversion;
    directive.set = *format;

    if (conversion == 'n') {
        if (directive.target)
            store_integer(directive.target, directive.length, scanner->taken);
        return MATCHED;
    }
    if (conversion == '[') {
        walk_set(format, 0);
        if (!text_accept(format, ']'))
            return MISMATCHED;
    } else if (conversion != 'c') {
        skip_spaces(scanner);
    }
    scanner->width = width ? width : conversion == 'c' ? 1 : SIZE_MAX;
    enum outcome outcome = scan_item(scanner, &directive);
    if (scanner->out_of_memory)
        return INPUT_ENDED;
    *assigned += outcome == MATCHED && directive.target;
    return outcome;
}

int __scan(struct source *source, struct text format, va_list list) {
    struct scanner scanner = {.source = source, .wide = format.wide, .ahead = NOT_READ};
    scanner.item = scanner.short_item;
    scanner.capacity = SHORT_ITEM_SIZE;
    va_list arguments;
    va_copy(arguments, list);
    enum outcome outcome = MATCHED;
    int assigned = 0;
    for (int c; outcome == MATCHED && (c = text_peek(&format));) {
        text_advance(&format);
        scanner.width = SIZE_MAX;
        if (is_blank(&scanner, c))
            skip_spaces(&scanner);
        else if (c == '%')
            outcome = scan_directive(&scanner, &format, &arguments, &assigned);
        else
            outcome = scan_literal(&scanner, c);
    }
    va_end(arguments);
    if (scanner.ahead != NOT_READ && scanner.ahead != EOF && source->unget)
        source->unget(source, scanner.ahead);
    if (scanner.item != scanner.short_item)
        free(scanner.item);
    return outcome == INPUT_ENDED && assigned == 0 ? EOF : assigned;
}
