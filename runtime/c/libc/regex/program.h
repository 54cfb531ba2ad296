/* A compiled regular expression.

   parse.c makes a tree, and compile.c makes of it a nondeterministic automaton, twice: to read forward and to
   read backward. automaton.c runs those as deterministic ones, whose states it builds when the text first
   needs them. A forward scan finds where the leftmost longest match ends, and a backward one where it starts.
   groups.c then divides the match among the nodes of the tree. No automaton can follow a back-reference, so
   for a pattern that has one the scans only rule matches out, and backtrack.c decides.

   The code of a node is one run of instructions, of the same length in both directions, that is left only
   through its end. So any node can be run by itself. */
#pragma once
#include <regex.h>
#include <stdbool.h>
#include <wctype.h>

#include "libc/wide/utf8.h"

enum { BYTE_VALUES = 256, UNBOUNDED = -1, SPARE_AUTOMATA = 8 };

/* What lies on one side of a place in the text. An edge is open under REG_NOTBOL or REG_NOTEOL. */
enum context { OTHER, WORD, LINE_BREAK, EDGE, OPEN_EDGE, CONTEXT_COUNT };

/* A situation is the pair of contexts around a place, as one bit. */
#define SITUATION(before, after) (1u << ((before) * CONTEXT_COUNT + (after)))
#define ANY_SITUATION (SITUATION(CONTEXT_COUNT, 0) - 1)
#define PRECEDED_BY(context) (SITUATION(context, CONTEXT_COUNT) - SITUATION(context, 0))
#define FOLLOWED_BY(context) (ANY_SITUATION / PRECEDED_BY(0) << (context))

/* A member of a bracket expression: a class, or else a range. */
struct member {
    const struct member *next;
    wctype_t class;
    unsigned first, last;
};

enum operation {
    CHARACTER,   /* takes `value`, which is in upper case under REG_ICASE */
    ONE_OF,      /* takes one of `members` */
    NONE_OF,     /* takes any other character */
    REFERENCE,   /* takes what the group `value` took */
    ASSERT,      /* goes on in the situations of `value` */
    OPEN, CLOSE, /* the group `value` */
    JUMP,        /* to `value` */
    FORK,        /* goes on, or else to `value` */
    LOOP,        /* back to `value`, or else on */
};

struct instruction {
    enum operation operation;
    unsigned value;
    const struct member *members;
};

struct node {
    enum { ATOM, GROUP, SEQUENCE, CHOICE, REPETITION } kind;
    int size; /* of its code */
    int height;
    int least, most;      /* repetitions */
    unsigned first_group; /* the lowest number in it, or 0 */
    struct node *child, *next;
    struct instruction atom;
};

struct __regex {
    int flags;
    bool is_utf8, has_references, has_assertions;
    bool is_anchored; /* matches only at the text's start */
    unsigned group_count;
    void *allocations; /* a list of all that the tree is made of */
    struct node *root;
    /* The forward code, one unused instruction, and the backward code. */
    struct instruction *code;

    /* Bytes of one class are alike to every instruction. Those of longer characters are a class too. */
    int class_count;
    unsigned char class_of[BYTE_VALUES];
    /* Unless a match may be empty, these are the bytes that it may start with. */
    int first_byte_count, a_first_byte;
    bool is_first_byte[BYTE_VALUES];

    /* A call takes an automaton for itself, and leaves it here with what it has learnt. */
    struct automaton *spare[SPARE_AUTOMATA];
};

static inline int backward_start(const struct __regex *regex) {
    return regex->root->size + 1;
}

/* The bytes below this are characters by themselves. */
static inline unsigned single_byte_end(const struct __regex *regex) {
    return regex->is_utf8 ? ASCII_END : BYTE_VALUES;
}

static inline unsigned folded(const struct __regex *regex, unsigned c) {
    return regex->flags & REG_ICASE ? towupper(c) : c;
}

/* Where the code for what follows `done` rounds of a repetition starts in the repetition's code. That is the
   rounds that must be, then a FORK and a round for each that may be. A LOOP repeats the last one without
   bound. */
static inline int after_rounds(const struct node *node, int done) {
    int copies = node->most != UNBOUNDED ? node->most : node->least > 0 ? node->least : 1;
    if (done > copies)
        done = copies;
    return done * node->child->size + (done > node->least ? done - node->least : 0);
}

/* The text of one call. A place in it is an index. */
struct subject {
    const struct __regex *regex;
    struct automaton *automaton;
    const unsigned char *text;
    int length, flags;
};

/* A run of instructions, in either direction's code. */
struct fragment {
    int entry, exit;
};

enum { NO_MATCH = -1, NO_MEMORY = -2 };

struct scan {
    struct fragment fragment;
    int from, to;
    bool searches; /* a match may start anywhere, and the leftmost counts */
    bool stops_at_first;
    const bool *allowed; /* if not null, where a match may end */
    bool *ends;          /* if not null, is set wherever one does */
};

/* Fills in the tree and what it tells. Returns 0 or an error. */
int __regex_parse(struct __regex *regex, const char *pattern);
/* Whether an instruction up to NONE_OF takes the character. */
bool __regex_takes(const struct __regex *regex, const struct instruction *instruction, unsigned c);

struct automaton *__regex_new_automaton(const struct __regex *regex);
void __regex_free_automaton(struct automaton *automaton);
/* Points `takers` at the instructions that may take a match's first character in any of the situations, and
   counts them. Gives NO_MATCH if the match may be empty. */
int __regex_first_takers(struct automaton *automaton, unsigned situations, const int **takers);
unsigned __regex_situation(const struct subject *subject, int at);
/* Returns the far end of the longest match, NO_MATCH or NO_MEMORY. */
int __regex_scan(const struct subject *subject, const struct scan *scan);

/* These fill in `count` groups, which are unset but for the whole match, and return 0 or an error. */
int __regex_find_groups(const struct subject *subject, regmatch_t *groups, size_t count);
/* No match starts before `from`. */
int __regex_backtrack(const struct subject *subject, int from, regmatch_t *groups, size_t count);
