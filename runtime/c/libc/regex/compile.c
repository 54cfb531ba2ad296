/* regcomp: from the tree to instructions, and what can be known of a match before there is a text. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "libc/regex/program.h"

static void emit(struct instruction *code, const struct node *node, int at, bool is_backward);

static void emit_choice(struct instruction *code, const struct node *node, int at, bool is_backward) {
    int end = at + node->size;
    const struct node *child = node->child;
    for (; child->next; child = child->next) {
        int following = at + child->size + 2;
        code[at] = (struct instruction){FORK, following};
        emit(code, child, at + 1, is_backward);
        code[following - 1] = (struct instruction){JUMP, end};
        at = following;
    }
    emit(code, child, at, is_backward);
}

static void emit_repetition(struct instruction *code, const struct node *node, int start, bool is_backward) {
    int end = start + node->size, rounds_end = end - (node->most == UNBOUNDED);
    for (int at = start, round = 0; at < rounds_end; at += node->child->size, round++) {
        if (node->child->size == 0 && round < node->least)
            round = node->least;
        if (round >= node->least)
            code[at++] = (struct instruction){FORK, end};
        emit(code, node->child, at, is_backward);
    }
    if (node->most == UNBOUNDED)
        code[rounds_end] = (struct instruction){LOOP, rounds_end - node->child->size};
}

static void emit(struct instruction *code, const struct node *node, int at, bool is_backward) {
    int before = 0;
    switch (node->kind) {
    case ATOM:
        code[at] = node->atom;
        break;
    case GROUP:
        code[at] = (struct instruction){OPEN, node->first_group};
        emit(code, node->child, at + 1, is_backward);
        code[at + node->size - 1] = (struct instruction){CLOSE, node->first_group};
        break;
    case SEQUENCE:
        for (const struct node *child = node->child; child; before += child->size, child = child->next)
            emit(code, child, at + (is_backward ? node->size - before - child->size : before), is_backward);
        break;
    case CHOICE:
        emit_choice(code, node, at, is_backward);
        break;
    case REPETITION:
        emit_repetition(code, node, at, is_backward);
    }
}

static void mark_range(bool *starts_class, unsigned first, unsigned last) {
    if (first < BYTE_VALUES)
        starts_class[first] = true;
    if (last < BYTE_VALUES - 1)
        starts_class[last + 1] = true;
}

/* Marks each byte that the pattern may tell from the one before it. Returns whether it names a class. */
static bool mark_atoms(const struct node *node, bool *starts_class) {
    bool names_class = false;
    if (node->kind == ATOM && node->atom.operation == CHARACTER)
        mark_range(starts_class, node->atom.value, node->atom.value);
    for (const struct member *member = node->atom.members; member; member = member->next) {
        names_class |= member->class != 0;
        mark_range(starts_class, member->first, member->last);
    }
    for (const struct node *child = node->child; child; child = child->next)
        names_class |= mark_atoms(child, starts_class);
    return names_class;
}

static void classify_bytes(struct __regex *regex) {
    /* Where the named classes and the contexts change. */
    static const char class_starts[] = "\t\n\v\016 !0:AG[_`ag{\177\200";
    bool starts_class[BYTE_VALUES] = {[ASCII_END] = true};
    if (mark_atoms(regex->root, starts_class) || regex->has_assertions || (regex->flags & REG_ICASE))
        for (const char *start = class_starts; *start; start++)
            starts_class[(unsigned char)*start] = true;
    for (int c = 'a'; c <= 'z' && (regex->flags & REG_ICASE); c++)
        starts_class[c] = starts_class[toupper(c)] |= starts_class[c];
    int class = 0;
    for (unsigned byte = 1; byte < BYTE_VALUES; byte++) {
        class += starts_class[byte] && byte <= single_byte_end(regex);
        regex->class_of[byte] = class;
    }
    regex->class_count = class + 1;
}

/* Whether it may take longer characters other than one that it names. */
static bool may_take_beyond_ascii(const struct __regex *regex, const struct instruction *taker) {
    bool may = taker->operation == NONE_OF || taker->value >= UNICODE_END || (regex->flags & REG_ICASE);
    for (const struct member *member = taker->members; member; member = member->next)
        may |= member->class || member->last >= ASCII_END;
    return may;
}

/* `a_byte` stands for its class. */
static bool may_start_with(const struct __regex *regex, const struct instruction *taker, unsigned a_byte) {
    if (taker->operation == REFERENCE)
        return true;
    return a_byte < single_byte_end(regex) ? __regex_takes(regex, taker, a_byte)
                                           : may_take_beyond_ascii(regex, taker);
}

static void add_first_byte(struct __regex *regex, unsigned char byte) {
    regex->first_byte_count += !regex->is_first_byte[byte];
    regex->is_first_byte[byte] = true;
    regex->a_first_byte = byte;
}

static void find_first_bytes(struct __regex *regex, struct automaton *automaton) {
    const int *takers;
    int count = __regex_first_takers(automaton, ANY_SITUATION, &takers);
    bool is_first = false;
    for (int byte = 0; byte < BYTE_VALUES; byte++) {
        if (byte == 0 || regex->class_of[byte] != regex->class_of[byte - 1]) {
            is_first = false;
            for (int i = 0; i < count && !is_first; i++)
                is_first = may_start_with(regex, &regex->code[takers[i]], byte);
        }
        if (is_first)
            add_first_byte(regex, byte);
    }
    for (int i = 0; i < count; i++) {
        unsigned c = regex->code[takers[i]].value;
        char bytes[UTF8_MAX];
        if (c >= single_byte_end(regex) && c < UNICODE_END) {
            __utf8_encode(bytes, c);
            add_first_byte(regex, *bytes);
        }
    }
}

static bool is_anchored(const struct __regex *regex, struct automaton *automaton) {
    unsigned inside = PRECEDED_BY(OTHER) | PRECEDED_BY(WORD);
    if (regex->flags & REG_NEWLINE)
        inside |= PRECEDED_BY(LINE_BREAK);
    const int *takers;
    return __regex_first_takers(automaton, inside, &takers) == 0;
}

static int compile(struct __regex *regex, const char *pattern) {
    int error = __regex_parse(regex, pattern);
    if (error)
        return error;
    regex->code = malloc(2 * backward_start(regex) * sizeof *regex->code);
    if (!regex->code || !(regex->spare[0] = __regex_new_automaton(regex)))
        return REG_ESPACE;
    emit(regex->code, regex->root, 0, false);
    emit(regex->code, regex->root, backward_start(regex), true);
    classify_bytes(regex);
    find_first_bytes(regex, regex->spare[0]);
    regex->is_anchored = is_anchored(regex, regex->spare[0]);
    return 0;
}

int regcomp(regex_t *result, const char *pattern, int flags) {
    struct __regex *regex = calloc(1, sizeof *regex);
    *result = (regex_t){regex};
    if (!regex)
        return REG_ESPACE;
    regex->flags = flags;
    regex->is_utf8 = __locale_is_utf8();
    int error = compile(regex, pattern);
    result->re_nsub = regex->group_count;
    if (error)
        regfree(result);
    return error;
}

void regfree(regex_t *compiled) {
    struct __regex *regex = compiled->__compiled;
    if (!regex)
        return;
    for (int i = 0; i < SPARE_AUTOMATA; i++)
        __regex_free_automaton(regex->spare[i]);
    for (void **block = regex->allocations, **next; block; block = next) {
        next = *block;
        free(block);
    }
    free(regex->code);
    free(regex);
    compiled->__compiled = NULL;
}

size_t regerror(int error, const regex_t *compiled, char *buffer, size_t size) {
    /* In the order of the codes, and in the words that scripts expect of a Linux program. */
    const char *message = "Success\0No match\0Invalid regular expression\0Invalid collation character\0"
                          "Invalid character class name\0Trailing backslash\0Invalid back reference\0"
                          "Unmatched [, [^, [:, [., or [=\0Unmatched ( or \\(\0Unmatched \\{\0"
                          "Invalid content of \\{\\}\0Invalid range end\0Memory exhausted\0"
                          "Invalid preceding regular expression\0Premature end of regular expression\0"
                          "Regular expression too big\0Unknown error";
    for (unsigned code = 0; code < (unsigned)error && code <= REG_ESIZE; code++)
        message += strlen(message) + 1;
    return strlcpy(buffer, message, size) + 1;
}
