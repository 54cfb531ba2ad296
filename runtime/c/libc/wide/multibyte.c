/* Conversion between multibyte and wide characters. Neither encoding has shift states. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

#include "libc/wide/utf8.h"

#define INVALID ((size_t)-1)
#define INCOMPLETE ((size_t)-2)
#define FROM_EARLIER_CALL ((size_t)-3)

unsigned char __utf8_categories;
unsigned (*__categories_of_thread)(void);

bool __locale_is_utf8(void) {
    return uses_utf8(current_categories());
}

size_t __multibyte_max(void) {
    return __locale_is_utf8() ? UTF8_MAX : 1;
}

static size_t invalid(void) {
    errno = EILSEQ;
    return INVALID;
}

size_t __utf8_encode(char *bytes, unsigned c) {
    return is_scalar_value(c) ? (size_t)utf8_write((unsigned char *)bytes, UTF8_MAX, c) : invalid();
}

int __read_character(const void *bytes, size_t available, bool is_utf8, unsigned *c) {
    int size = is_utf8 ? utf8_read(bytes, available, c) : MALFORMED;
    if (size > 0)
        return size;
    *c = *(const unsigned char *)bytes + (is_utf8 ? UNICODE_END : 0);
    return 1;
}

bool __utf8_from_wide(char *bytes, const wchar_t *text) {
    for (; *text; text++) {
        size_t size = __utf8_encode(bytes, *text);
        if (size == INVALID)
            return false;
        bytes += size;
    }
    *bytes = '\0';
    return true;
}

enum decoded __utf8_decode(mbstate_t *state, unsigned char byte) {
    if (state->__missing == 0) {
        int length = utf8_size_from(byte);
        if (length == 0)
            return DECODED_INVALID;
        state->__value = length == 1 ? byte : byte & 0x7f >> length;
        state->__length = state->__missing = length;
    } else if (is_continuation(byte)) {
        state->__value = state->__value << CONTINUATION_BITS | (byte & CONTINUATION_MASK);
    } else {
        return DECODED_INVALID;
    }
    if (--state->__missing > 0)
        return DECODED_PART;
    return utf8_is_valid(state->__value, state->__length) ? DECODED_WHOLE : DECODED_INVALID;
}

int mbsinit(const mbstate_t *state) {
    return !state || (state->__missing == 0 && state->__value == 0);
}

size_t mbrtowc(wchar_t *result, const char *bytes, size_t size, mbstate_t *state) {
    static mbstate_t own_state;
    state = state ? state : &own_state;
    if (!bytes)
        result = NULL, bytes = "", size = 1;
    for (size_t used = 0; used < size;) {
        unsigned char byte = bytes[used++];
        enum decoded decoded =
            byte < ASCII_END || __locale_is_utf8() ? __utf8_decode(state, byte) : DECODED_INVALID;
        if (decoded == DECODED_PART)
            continue;
        wchar_t c = state->__value;
        *state = (mbstate_t){0};
        if (decoded == DECODED_INVALID)
            return invalid();
        if (result)
            *result = c;
        return c ? used : 0;
    }
    return INCOMPLETE;
}

size_t wcrtomb(char *bytes, wchar_t c, mbstate_t *state) {
    (void)state;
    if (!bytes)
        return 1;
    return (unsigned)c < ASCII_END || __locale_is_utf8() ? __utf8_encode(bytes, c) : invalid();
}

size_t mbrlen(const char *bytes, size_t size, mbstate_t *state) {
    static mbstate_t own_state;
    return mbrtowc(NULL, bytes, size, state ? state : &own_state);
}

int mbtowc(wchar_t *result, const char *bytes, size_t size) {
    mbstate_t state = {0};
    size_t used = mbrtowc(result, bytes, size, &state);
    return used == INCOMPLETE ? invalid() : used;
}

int mblen(const char *bytes, size_t size) {
    return mbtowc(NULL, bytes, size);
}

int wctomb(char *bytes, wchar_t c) {
    return bytes ? (int)wcrtomb(bytes, c, NULL) : 0;
}

wint_t btowc(int c) {
    return (unsigned)c < ASCII_END ? (wint_t)c : WEOF;
}

int wctob(wint_t c) {
    return c < ASCII_END ? (int)c : EOF;
}

size_t mbsnrtowcs(wchar_t *result, const char **source, size_t size, size_t limit, mbstate_t *state) {
    static mbstate_t own_state;
    state = state ? state : &own_state;
    /* Only counting changes neither the source nor the state. */
    mbstate_t scratch_state = *state;
    const char *scratch_source = *source;
    if (!result)
        source = &scratch_source, state = &scratch_state, limit = -1;
    for (size_t count = 0; count < limit; count++) {
        size_t used = mbrtowc(result ? result + count : NULL, *source, size, state);
        if (used == INVALID)
            return INVALID;
        if (used == INCOMPLETE) {
            *source += size;
            return count;
        }
        size -= used;
        *source = used ? *source + used : NULL;
        if (used == 0)
            return count;
    }
    return limit;
}

size_t mbsrtowcs(wchar_t *result, const char **source, size_t limit, mbstate_t *state) {
    return mbsnrtowcs(result, source, -1, limit, state ? state : &(mbstate_t){0});
}

size_t wcsnrtombs(char *result, const wchar_t **source, size_t length, size_t limit, mbstate_t *state) {
    const wchar_t *scratch_source = *source;
    if (!result)
        source = &scratch_source, limit = -1;
    size_t count = 0;
    for (; length > 0 && count < limit; length--) {
        char bytes[UTF8_MAX];
        size_t size = wcrtomb(bytes, **source, state);
        if (size == INVALID)
            return INVALID;
        if (size > limit - count)
            break;
        if (result)
            memcpy(result + count, bytes, size);
        *source = **source ? *source + 1 : NULL;
        if (!*source)
            break;
        count += size;
    }
    return count;
}

size_t wcsrtombs(char *result, const wchar_t **source, size_t limit, mbstate_t *state) {
    return wcsnrtombs(result, source, -1, limit, state);
}

size_t mbstowcs(wchar_t *result, const char *source, size_t limit) {
    return mbsrtowcs(result, &source, limit, NULL);
}

size_t wcstombs(char *result, const wchar_t *source, size_t limit) {
    return wcsrtombs(result, &source, limit, NULL);
}

size_t mbrtoc32(char32_t *result, const char *bytes, size_t size, mbstate_t *state) {
    static mbstate_t own_state;
    return mbrtowc((wchar_t *)result, bytes, size, state ? state : &own_state);
}

size_t c32rtomb(char *bytes, char32_t c, mbstate_t *state) {
    return wcrtomb(bytes, c, state);
}

size_t mbrtoc16(char16_t *result, const char *bytes, size_t size, mbstate_t *state) {
    static mbstate_t own_state;
    state = state ? state : &own_state;
    wchar_t c = state->__value;
    size_t used = FROM_EARLIER_CALL;
    if (state->__missing == 0 && c != 0) {
        state->__value = 0;
    } else {
        used = mbrtowc(&c, bytes, size, state);
        if (used == INVALID || used == INCOMPLETE || !bytes)
            return used;
        if (c >= BASIC_PLANE_END) {
            state->__value = low_surrogate(c);
            c = high_surrogate(c);
        }
    }
    if (result)
        *result = c;
    return used;
}

size_t c16rtomb(char *bytes, char16_t unit, mbstate_t *state) {
    static mbstate_t own_state;
    state = state ? state : &own_state;
    unsigned high = state->__value, c = unit;
    state->__value = 0;
    if (!bytes)
        return 1;
    if (high) {
        if (!is_low_surrogate(c))
            return invalid();
        c = join_surrogates(high, c);
    } else if (is_high_surrogate(c)) {
        state->__value = c;
        return 0;
    }
    return wcrtomb(bytes, c, state);
}
