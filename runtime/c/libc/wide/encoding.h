/* The two multibyte encodings: ASCII in the "C" locale, and UTF-8 in "C.UTF-8". */
#pragma once
#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <wchar.h>

#define UTF8_NAME "C.UTF-8"
enum { ASCII_END = 0x80, UNICODE_END = 0x110000, UTF8_MAX = 4 };

/* All that there is to a locale is one bit for each LC_ category that is set to "C.UTF-8". These are the
   program's, and once uselocale has been called, the function gives the thread's. */
extern unsigned char __utf8_categories;
extern unsigned (*__categories_of_thread)(void);
bool __locale_is_utf8(void);

static inline unsigned current_categories(void) {
    unsigned (*of_thread)(void) = __atomic_load_n(&__categories_of_thread, __ATOMIC_RELAXED);
    return __builtin_expect(of_thread != NULL, 0) ? of_thread() : __utf8_categories;
}

static inline bool uses_utf8(unsigned categories) {
    return categories & LC_CTYPE_MASK;
}

/* A locale_t holds those bits itself, above one that keeps it from being null. */
static inline locale_t locale_with(unsigned categories) {
    return (locale_t)(uintptr_t)(categories << 1 | 1);
}

static inline unsigned categories_of(locale_t locale) {
    return locale == LC_GLOBAL_LOCALE ? __utf8_categories : (uintptr_t)locale >> 1;
}

static inline locale_t current_locale(void) {
    return locale_with(current_categories());
}

enum decoded { DECODED_WHOLE, DECODED_PART, DECODED_INVALID };

/* Takes one more byte. A whole character is left in state->__value. */
enum decoded __utf8_decode(mbstate_t *state, unsigned char byte);
/* Returns the size, or (size_t)-1 with errno set for what is not a Unicode scalar value. */
size_t __utf8_encode(char *bytes, unsigned c);
/* Encodes a string into room for UTF8_MAX bytes a character. */
bool __utf8_from_wide(char *bytes, const wchar_t *text);
