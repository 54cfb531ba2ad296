/* Reading narrow and wide strings with the same code. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct text {
    const char *at;
    bool wide;
};

static inline unsigned text_peek(const struct text *text) {
    return text->wide ? (unsigned)*(const wchar_t *)text->at : (unsigned char)*text->at;
}

static inline void text_advance(struct text *text) {
    text->at += text->wide ? sizeof(wchar_t) : 1;
}

static inline bool text_accept(struct text *text, unsigned c) {
    if (text_peek(text) != c)
        return false;
    text_advance(text);
    return true;
}

/* Sets the bit that tells ASCII's lower case from its upper case. */
static inline unsigned fold_case(unsigned c) {
    return c | 0x20;
}

static inline bool is_space(unsigned c) {
    return c == ' ' || c - '\t' <= '\r' - '\t';
}

enum { MAX_BASE = 36 };

/* MAX_BASE for a character that is no digit in any base. */
static inline unsigned digit_value(unsigned c) {
    return c - '0' < 10 ? c - '0' : fold_case(c) - 'a' < 26 ? fold_case(c) - 'a' + 10 : MAX_BASE;
}

/* Skips a word that is given in lower case, whatever its case in the text. */
static inline bool text_accept_word(struct text *text, const char *word) {
    struct text rest = *text;
    for (; *word; word++, text_advance(&rest))
        if (fold_case(text_peek(&rest)) != (unsigned char)*word)
            return false;
    *text = rest;
    return true;
}

/* Skips an optional sign, and returns whether it was a minus. */
static inline bool text_accept_sign(struct text *text) {
    return !text_accept(text, '+') && text_accept(text, '-');
}

static inline void text_skip_spaces(struct text *text) {
    while (is_space(text_peek(text)))
        text_advance(text);
}

/* Stores the position through the `char **` or `wchar_t **` of strtol and its kin, which may be null. */
static inline void text_report_end(const struct text *text, void *end) {
    if (end && text->wide)
        *(wchar_t **)end = (wchar_t *)text->at;
    else if (end)
        *(char **)end = (char *)text->at;
}
