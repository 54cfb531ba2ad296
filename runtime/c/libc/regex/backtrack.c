/* Matching a pattern that has back-references, by trying every way through its code. That may take
   exponential time. Of the ways that give the longest match, the first wins, in which repetitions go on for
   as long as they can and alternatives are tried from the left. A last, empty round is tried too, but wins
   only if it has to. */
#include <stdlib.h>
#include <string.h>

#include "libc/regex/program.h"

enum { FIRST_CAPACITY = 64, UNSET = -1 };

/* A way that is left to try, or else what a variable was before. */
struct note {
    int *variable;
    int instruction, value;
};

struct tracker {
    const struct subject *subject;
    struct note *notes;
    size_t note_count, capacity;
    bool lacks_memory;

    regmatch_t *groups;
    int *looped_at; /* by instruction: where in the text a LOOP last went back */
    int empty_rounds;
};

static bool grow(struct tracker *tracker) {
    size_t capacity = tracker->capacity ? 2 * tracker->capacity : FIRST_CAPACITY;
    struct note *notes = reallocarray(tracker->notes, capacity, sizeof *notes);
    tracker->lacks_memory |= !notes;
    if (notes)
        tracker->notes = notes, tracker->capacity = capacity;
    return notes;
}

ALWAYS_INLINE bool push(struct tracker *tracker, struct note note) {
    if (tracker->note_count == tracker->capacity && !grow(tracker))
        return false;
    tracker->notes[tracker->note_count++] = note;
    return true;
}

static bool assign(struct tracker *tracker, int *variable, int value) {
    bool noted = push(tracker, (struct note){variable, .value = *variable});
    *variable = value;
    return noted;
}

static inline unsigned read_next(const struct subject *subject, int *at) {
    unsigned c = subject->text[*at];
    if (c < ASCII_END)
        ++*at;
    else
        *at += __read_character(subject->text + *at, subject->length - *at, subject->regex->is_utf8, &c);
    return c;
}

static bool take_character(const struct subject *subject, const struct instruction *taker, int *at) {
    return *at < subject->length && __regex_takes(subject->regex, taker, read_next(subject, at));
}

static bool take_again(const struct subject *subject, regmatch_t group, int *at) {
    const struct __regex *regex = subject->regex;
    for (int from = group.rm_so; from < group.rm_eo;)
        if (*at == subject->length ||
            folded(regex, read_next(subject, &from)) != folded(regex, read_next(subject, at)))
            return false;
    return group.rm_eo != UNSET;
}

/* Follows one way until it fails or reaches the end of the code. Returns the end of the match, or
   NO_MATCH. */
static int follow(struct tracker *tracker, int next, int at) {
    const struct subject *subject = tracker->subject;
    for (bool goes_on = true; goes_on;) {
        if (next == subject->regex->root->size)
            return at;
        int here = next++;
        const struct instruction *instruction = &subject->regex->code[here];
        unsigned value = instruction->value;
        switch (instruction->operation) {
        case REFERENCE:
            goes_on = take_again(subject, tracker->groups[value], &at);
            break;
        case ASSERT:
            goes_on = value & __regex_situation(subject, at);
            break;
        case OPEN:
            goes_on = assign(tracker, &tracker->groups[value].rm_so, at);
            break;
        case CLOSE:
            goes_on = assign(tracker, &tracker->groups[value].rm_eo, at);
            break;
        case JUMP:
            next = value;
            break;
        case FORK:
            goes_on = push(tracker, (struct note){NULL, value, at});
            break;
        case LOOP:
            if (tracker->looped_at[here] == at) {
                goes_on = assign(tracker, &tracker->empty_rounds, tracker->empty_rounds + 1);
                break;
            }
            goes_on = push(tracker, (struct note){NULL, next, at}) &&
                      assign(tracker, &tracker->looped_at[here], at);
            next = value;
            break;
        default:
            goes_on = take_character(subject, instruction, &at);
        }
    }
    return NO_MATCH;
}

/* Undoes what was done since the latest way that is left, and gives that. Null if there is none. */
static const struct note *go_back(struct tracker *tracker) {
    while (tracker->note_count > 0 && !tracker->lacks_memory) {
        const struct note *note = &tracker->notes[--tracker->note_count];
        if (!note->variable)
            return note;
        *note->variable = note->value;
    }
    return NULL;
}

static bool match_at(struct tracker *tracker, int start, regmatch_t *groups, size_t count) {
    const struct subject *subject = tracker->subject;
    if (subject->regex->first_byte_count > 0 &&
        (start == subject->length || !subject->regex->is_first_byte[subject->text[start]]))
        return false;
    int best = NO_MATCH, best_empty_rounds = 0;
    for (const struct note *way = &(struct note){NULL, 0, start}; way; way = go_back(tracker)) {
        int end = follow(tracker, way->instruction, way->value);
        if (end < best || (end == best && tracker->empty_rounds >= best_empty_rounds))
            continue;
        if (count == 0)
            return true;
        best = end;
        best_empty_rounds = tracker->empty_rounds;
        memcpy(groups, tracker->groups, count * sizeof *groups);
        groups[0] = (regmatch_t){start, end};
        if (end == subject->length && best_empty_rounds == 0)
            break;
    }
    return best != NO_MATCH;
}

int __regex_backtrack(const struct subject *subject, int from, regmatch_t *groups, size_t count) {
    const struct __regex *regex = subject->regex;
    size_t size = (regex->group_count + 1) * sizeof(regmatch_t) + regex->root->size * sizeof(int);
    struct tracker tracker = {subject, .groups = malloc(size)};
    if (!tracker.groups)
        return REG_ESPACE;
    memset(tracker.groups, UNSET, size);
    tracker.looped_at = (int *)(tracker.groups + regex->group_count + 1);
    bool found;
    while (!(found = match_at(&tracker, from, groups, count)) && !tracker.lacks_memory &&
           from < subject->length)
        read_next(subject, &from);
    free(tracker.groups);
    free(tracker.notes);
    return tracker.lacks_memory ? REG_ESPACE : found ? 0 : REG_NOMATCH;
}
