/* Character classes. They are comparisons, which inline and need no table. */
#include <ctype.h>

enum { CASE_BIT = 'a' - 'A', DELETE = 0x7f };

static inline int between(int c, unsigned first, unsigned last) {
    return c - first <= last - first;
}

int isdigit(int c) {
    return between(c, '0', '9');
}

int islower(int c) {
    return between(c, 'a', 'z');
}

int isupper(int c) {
    return between(c, 'A', 'Z');
}

int isalpha(int c) {
    return between(c | CASE_BIT, 'a', 'z');
}

int isalnum(int c) {
    return isalpha(c) | isdigit(c);
}

int isxdigit(int c) {
    return isdigit(c) | between(c | CASE_BIT, 'a', 'f');
}

int isblank(int c) {
    return c == ' ' || c == '\t';
}

int isspace(int c) {
    return c == ' ' || between(c, '\t', '\r');
}

int iscntrl(int c) {
    return between(c, 0, ' ' - 1) || c == DELETE;
}

int isprint(int c) {
    return between(c, ' ', '~');
}

int isgraph(int c) {
    return between(c, '!', '~');
}

int ispunct(int c) {
    return isgraph(c) && !isalnum(c);
}

int isascii(int c) {
    return between(c, 0, DELETE);
}

int toascii(int c) {
    return c & DELETE;
}

int tolower(int c) {
    return isupper(c) ? c + CASE_BIT : c;
}

int toupper(int c) {
    return islower(c) ? c - CASE_BIT : c;
}
