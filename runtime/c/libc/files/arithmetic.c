/* The shell's arithmetic: C's operators on long, without assignment. Names are variables of the
   environment. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "libc/files/arithmetic.h"

struct reader {
    const char *at;
    int depth;
    int unused; /* how many of the enclosing operands have a value that does not count */
    bool failed;
};

/* An operator comes before any that it starts with. One of two characters has a letter for its code. */
static const struct binary {
    char spelling[3], code, precedence;
} binaries[] = {
    {"||", 'o', 1}, {"&&", 'a', 2}, {"==", 'e', 6}, {"!=", 'n', 6}, {"<=", 'm', 7}, {">=", 'g', 7},
    {"<<", 'l', 8}, {">>", 'r', 8}, {"|", '|', 3},  {"^", '^', 4},  {"&", '&', 5},  {"<", '<', 7},
    {">", '>', 7},  {"+", '+', 9},  {"-", '-', 9},  {"*", '*', 10}, {"/", '/', 10}, {"%", '%', 10},
};

size_t __name_length(const char *text) {
    size_t length = 0;
    while (text[length] == '_' || isalpha(text[length]) || (length > 0 && isdigit(text[length])))
        length++;
    return length;
}

static char peek(struct reader *reader) {
    while (isspace(*reader->at))
        reader->at++;
    return *reader->at;
}

static bool accept(struct reader *reader, char c) {
    bool found = peek(reader) == c;
    reader->at += found;
    return found;
}

static long divide(struct reader *reader, bool wants_quotient, long left, long right) {
    reader->failed |= right == 0 && !reader->unused;
    if (right == 0 || right == -1)
        return wants_quotient ? -(unsigned long)left : 0;
    return wants_quotient ? left / right : left % right;
}

static long apply(struct reader *reader, char code, long left, long right) {
    unsigned long wrapping = left;
    switch (code) {
    case 'o': return left || right;
    case 'a': return left && right;
    case 'e': return left == right;
    case 'n': return left != right;
    case 'm': return left <= right;
    case 'g': return left >= right;
    case '<': return left < right;
    case '>': return left > right;
    case 'l': return wrapping << (right & (sizeof left * CHAR_BIT - 1));
    case 'r': return left >> (right & (sizeof left * CHAR_BIT - 1));
    case '|': return left | right;
    case '^': return left ^ right;
    case '&': return left & right;
    case '+': return wrapping + right;
    case '-': return wrapping - right;
    case '*': return wrapping * right;
    default: return divide(reader, code == '/', left, right);
    }
}

static long read_number_or_name(struct reader *reader) {
    size_t length = __name_length(reader->at);
    char *end;
    if (length == 0) {
        long value = strtol(reader->at, &end, 0);
        reader->failed |= end == reader->at;
        reader->at = end;
        return value;
    }
    char *name = strndup(reader->at, length);
    long value = strtol((name ? getenv(name) : NULL) ?: "", &end, 0);
    reader->failed |= !name || *end;
    reader->at += length;
    free(name);
    return value;
}

enum { ANY = 0, UNARY = 11 };

/* Reads an expression whose operators have at least this precedence. */
static long read_expression(struct reader *reader, int precedence, bool counts);

static long read_operand(struct reader *reader) {
    char c = peek(reader);
    if (!c || !strchr("(+-~!", c))
        return read_number_or_name(reader);
    reader->at++;
    long value = read_expression(reader, c == '(' ? ANY : UNARY, true);
    reader->failed |= c == '(' && !accept(reader, ')');
    return c == '-' ? (long)-(unsigned long)value : c == '~' ? ~value : c == '!' ? !value : value;
}

static const struct binary *next_binary(struct reader *reader) {
    peek(reader);
    for (size_t i = 0; i < sizeof binaries / sizeof *binaries; i++)
        if (strncmp(reader->at, binaries[i].spelling, strlen(binaries[i].spelling)) == 0)
            return &binaries[i];
    return NULL;
}

static long read_expression(struct reader *reader, int precedence, bool counts) {
    reader->failed |= reader->depth == MOST_NESTING;
    if (reader->failed)
        return 0;
    reader->depth++, reader->unused += !counts;
    long value = read_operand(reader);
    for (const struct binary *binary; (binary = next_binary(reader)) && binary->precedence >= precedence;) {
        reader->at += strlen(binary->spelling);
        bool is_decided = binary->code == (value ? 'o' : 'a');
        value =
            apply(reader, binary->code, value, read_expression(reader, binary->precedence + 1, !is_decided));
    }
    if (precedence == ANY && accept(reader, '?')) {
        long if_true = read_expression(reader, ANY, value);
        reader->failed |= !accept(reader, ':');
        long if_false = read_expression(reader, ANY, !value);
        value = value ? if_true : if_false;
    }
    reader->depth--, reader->unused -= !counts;
    return value;
}

bool __evaluate_arithmetic(const char *expression, long *value) {
    struct reader reader = {expression};
    *value = peek(&reader) ? read_expression(&reader, ANY, true) : 0;
    return !reader.failed && !peek(&reader);
}
