/* The two multibyte encodings: ASCII in the "C" locale, and UTF-8 in "C.UTF-8". */
#pragma once
#include <stdbool.h>
#include <wchar.h>

enum { ASCII_END = 0x80, UTF8_MAX = 4 };

/* One bit for each LC_ category that is set to "C.UTF-8". */
extern unsigned char __utf8_categories;
bool __locale_is_utf8(void);

enum decoded { DECODED_WHOLE, DECODED_PART, DECODED_INVALID };

/* Takes one more byte. A whole character is left in state->__value. */
enum decoded __utf8_decode(mbstate_t *state, unsigned char byte);
/* Returns the size, or (size_t)-1 with errno set for what is not a Unicode scalar value. */
size_t __utf8_encode(char *bytes, unsigned c);
/* Encodes a string into room for UTF8_MAX bytes a character. */
bool __utf8_from_wide(char *bytes, const wchar_t *text);
