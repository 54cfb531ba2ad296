/* Wide strings and arrays. Both locales collate by code point. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

#include "libc/wide/encoding.h"

size_t wcsnlen(const wchar_t *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length])
        length++;
    return length;
}

size_t wcslen(const wchar_t *text) {
    return wcsnlen(text, -1);
}

wchar_t *wmemcpy(wchar_t *target, const wchar_t *source, size_t count) {
    return memcpy(target, source, count * sizeof *target);
}

wchar_t *wmempcpy(wchar_t *target, const wchar_t *source, size_t count) {
    return wmemcpy(target, source, count) + count;
}

wchar_t *wmemmove(wchar_t *target, const wchar_t *source, size_t count) {
    return memmove(target, source, count * sizeof *target);
}

wchar_t *wmemset(wchar_t *target, wchar_t c, size_t count) {
    for (size_t i = 0; i < count; i++)
        target[i] = c;
    return target;
}

wchar_t *wmemchr(const wchar_t *array, wchar_t c, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (array[i] == c)
            return (wchar_t *)array + i;
    return NULL;
}

int wmemcmp(const wchar_t *left, const wchar_t *right, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

wchar_t *wcscpy(wchar_t *target, const wchar_t *source) {
    return wmemcpy(target, source, wcslen(source) + 1);
}

wchar_t *wcsncpy(wchar_t *target, const wchar_t *source, size_t count) {
    size_t length = wcsnlen(source, count);
    wmemset(target + length, L'\0', count - length);
    return wmemcpy(target, source, length);
}

wchar_t *wcpcpy(wchar_t *target, const wchar_t *source) {
    return wmempcpy(target, source, wcslen(source) + 1) - 1;
}

wchar_t *wcpncpy(wchar_t *target, const wchar_t *source, size_t count) {
    return wcsncpy(target, source, count) + wcsnlen(source, count);
}

wchar_t *wcsncat(wchar_t *target, const wchar_t *source, size_t limit) {
    size_t length = wcsnlen(source, limit);
    wmemcpy(target + wcslen(target), source, length)[length] = L'\0';
    return target;
}

wchar_t *wcscat(wchar_t *target, const wchar_t *source) {
    return wcsncat(target, source, -1);
}

wchar_t *wcsdup(const wchar_t *text) {
    size_t count = wcslen(text) + 1;
    wchar_t *copy = malloc(count * sizeof *copy);
    return copy ? wmemcpy(copy, text, count) : NULL;
}

int wcsncmp(const wchar_t *left, const wchar_t *right, size_t limit) {
    for (size_t i = 0; i < limit && (left[i] || right[i]); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

int wcscmp(const wchar_t *left, const wchar_t *right) {
    return wcsncmp(left, right, -1);
}

int wcsncasecmp_l(const wchar_t *left, const wchar_t *right, size_t limit, locale_t locale) {
    for (size_t i = 0; i < limit && (left[i] || right[i]); i++) {
        wint_t small_left = towlower_l(left[i], locale), small_right = towlower_l(right[i], locale);
        if (small_left != small_right)
            return small_left < small_right ? -1 : 1;
    }
    return 0;
}

int wcscasecmp_l(const wchar_t *left, const wchar_t *right, locale_t locale) {
    return wcsncasecmp_l(left, right, -1, locale);
}

int wcsncasecmp(const wchar_t *left, const wchar_t *right, size_t limit) {
    return wcsncasecmp_l(left, right, limit, current_locale());
}

int wcscasecmp(const wchar_t *left, const wchar_t *right) {
    return wcsncasecmp(left, right, -1);
}

int wcscoll(const wchar_t *left, const wchar_t *right) {
    return wcscmp(left, right);
}

size_t wcsxfrm(wchar_t *target, const wchar_t *source, size_t size) {
    size_t length = wcslen(source);
    if (length < size)
        wmemcpy(target, source, length + 1);
    return length;
}

wchar_t *wcschr(const wchar_t *text, wchar_t c) {
    while (*text && *text != c)
        text++;
    return *text == c ? (wchar_t *)text : NULL;
}

wchar_t *wcsrchr(const wchar_t *text, wchar_t c) {
    for (size_t i = wcslen(text) + 1; i-- > 0;)
        if (text[i] == c)
            return (wchar_t *)text + i;
    return NULL;
}

size_t wcsspn(const wchar_t *text, const wchar_t *set) {
    size_t length = 0;
    while (text[length] && wcschr(set, text[length]))
        length++;
    return length;
}

size_t wcscspn(const wchar_t *text, const wchar_t *set) {
    size_t length = 0;
    while (!wcschr(set, text[length]))
        length++;
    return length;
}

wchar_t *wcspbrk(const wchar_t *text, const wchar_t *set) {
    text += wcscspn(text, set);
    return *text ? (wchar_t *)text : NULL;
}

wchar_t *wcsstr(const wchar_t *text, const wchar_t *wanted) {
    size_t length = wcslen(wanted);
    for (; wcsncmp(text, wanted, length) != 0; text++)
        if (!*text)
            return NULL;
    return (wchar_t *)text;
}

wchar_t *wcstok(wchar_t *text, const wchar_t *separators, wchar_t **rest) {
    text = text ? text : *rest;
    if (!text)
        return NULL;
    text += wcsspn(text, separators);
    wchar_t *end = wcspbrk(text, separators);
    if (end)
        *end++ = L'\0';
    *rest = end;
    return *text ? text : NULL;
}
