/* Plain numbers in the system's files and in addresses. Unlike strtoul, these take no blanks and no sign. */
#pragma once

/* Advances over digits. Returns -1 if there are none, or if they need more than 32 bits. */
long __read_digits(const char **text, unsigned base);

/* Returns the null at their end. */
char *__write_digits(char *to, unsigned value, unsigned base);

/* The value of a text that is all decimal digits, or -1. */
static inline long whole_number(const char *text) {
    long value = __read_digits(&text, 10);
    return *text ? -1 : value;
}
