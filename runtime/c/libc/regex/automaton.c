/* Scanning a text with a deterministic automaton that is built on the way.

   A state is the instructions at which threads wait, with the context of the character just passed. An
   assertion needs the next character too, so a step first follows all that takes no character, and then takes
   one. A state thus learns one character late that a match has ended.

   In a search, threads are in teams by where they started, the earliest first. When one matches, the later
   teams are dropped and no more are started, so the last match seen is the longest of the leftmost.

   A known step costs a load or two, and a new one time in proportion to the pattern. When the states fill
   their budget they are all forgotten. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "libc/regex/program.h"

enum { BUDGET = 4 << 20, FIRST_BUCKETS = 32, WIDE_STEPS = 2048, END_OF_TEAM = -1 };

enum {
    FOLLOWS_MATCH = 1,
    DEAD = 2,
    IDLE = 4, /* a search in which no thread is under way */
    SEARCHING = 8,
    NOTABLE = FOLLOWS_MATCH | DEAD | IDLE,
};

/* Equal keys are the same state. */
struct key {
    int exit, flags, context, count;
    int threads[];
};

struct state {
    struct state *next_in_bucket;
    const struct key *key;
    unsigned hash;
    unsigned char flags;
    unsigned char known_contexts, matching_contexts; /* a bit for each that may be next when a scan ends */
    struct state *after[];                           /* by the class of a byte; null if not known */
};

/* The steps over longer characters share a table, in which one may replace another. */
struct wide_step {
    const struct state *from;
    struct state *to;
    unsigned c;
};

struct automaton {
    const struct __regex *regex;
    struct state **buckets;
    size_t bucket_count, state_count, used;
    unsigned era; /* how often the states have been forgotten */
    struct wide_step *wide_steps;

    /* Room for one step. An instruction has been visited if its stamp is the current one. */
    unsigned *stamps, stamp;
    int *pending, *takers, taker_count;
    struct key *key;
};

struct automaton *__regex_new_automaton(const struct __regex *regex) {
    size_t count = backward_start(regex);
    size_t stamps = 2 * count, pending = count, takers = 2 * count, threads = 2 * count;
    struct automaton *automaton = calloc(1, sizeof *automaton + sizeof(struct key) +
                                                (stamps + pending + takers + threads) * sizeof(int));
    if (!automaton)
        return NULL;
    automaton->regex = regex;
    automaton->stamps = (unsigned *)(automaton + 1);
    automaton->pending = (int *)automaton->stamps + stamps;
    automaton->takers = automaton->pending + pending;
    automaton->key = (struct key *)(automaton->takers + takers);
    return automaton;
}

static void forget_states(struct automaton *automaton) {
    for (size_t i = 0; i < automaton->bucket_count; i++) {
        for (struct state *state = automaton->buckets[i], *next; state; state = next) {
            next = state->next_in_bucket;
            free(state);
        }
    }
    free(automaton->buckets);
    free(automaton->wide_steps);
    automaton->buckets = NULL;
    automaton->wide_steps = NULL;
    automaton->bucket_count = automaton->state_count = automaton->used = 0;
    automaton->era++;
}

void __regex_free_automaton(struct automaton *automaton) {
    if (automaton)
        forget_states(automaton);
    free(automaton);
}

static void add_to_bucket(struct state **buckets, size_t count, struct state *state) {
    state->next_in_bucket = buckets[state->hash & (count - 1)];
    buckets[state->hash & (count - 1)] = state;
}

static bool grow_buckets(struct automaton *automaton) {
    size_t count = automaton->bucket_count ? 2 * automaton->bucket_count : FIRST_BUCKETS;
    struct state **buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return false;
    for (size_t i = 0; i < automaton->bucket_count; i++) {
        for (struct state *state = automaton->buckets[i], *next; state; state = next) {
            next = state->next_in_bucket;
            add_to_bucket(buckets, count, state);
        }
    }
    free(automaton->buckets);
    automaton->buckets = buckets;
    automaton->bucket_count = count;
    return true;
}

static size_t size_of_key(const struct key *key) {
    return sizeof *key + key->count * sizeof *key->threads;
}

static struct state *add_state(struct automaton *automaton, unsigned hash) {
    const struct key *key = automaton->key;
    size_t key_offset = sizeof(struct state) + automaton->regex->class_count * sizeof(struct state *);
    if (automaton->used > BUDGET)
        forget_states(automaton);
    if (automaton->state_count == automaton->bucket_count && !grow_buckets(automaton))
        return NULL;
    struct state *state = calloc(1, key_offset + size_of_key(key));
    if (!state)
        return NULL;
    state->key = memcpy((char *)state + key_offset, key, size_of_key(key));
    state->hash = hash;
    state->flags = key->flags;
    if (key->count == 0)
        state->flags |= !(key->flags & SEARCHING) ? DEAD : automaton->regex->first_byte_count ? IDLE : 0;
    add_to_bucket(automaton->buckets, automaton->bucket_count, state);
    automaton->state_count++;
    automaton->used += key_offset + size_of_key(key);
    return state;
}

/* The state for the automaton's key, or null without memory. It may be the only one left. */
static struct state *find_state(struct automaton *automaton) {
    const struct key *key = automaton->key;
    unsigned hash = key->exit << 8 | key->flags << 4 | key->context;
    for (int i = 0; i < key->count; i++)
        hash = hash * 0x01000193 + key->threads[i];
    hash *= 0x9e3779b1;
    hash ^= hash >> 16;
    struct state *state =
        automaton->buckets ? automaton->buckets[hash & (automaton->bucket_count - 1)] : NULL;
    for (; state; state = state->next_in_bucket)
        if (state->hash == hash && state->key->count == key->count &&
            !memcmp(state->key, key, size_of_key(key)))
            return state;
    return add_state(automaton, hash);
}

static bool is_member(const struct member *member, unsigned c) {
    for (; member; member = member->next)
        if (member->class ? iswctype(c, member->class) : member->first <= c && c <= member->last)
            return true;
    return false;
}

bool __regex_takes(const struct __regex *regex, const struct instruction *instruction, unsigned c) {
    if (instruction->operation == CHARACTER)
        return folded(regex, c) == instruction->value;
    const struct member *members = instruction->members;
    bool found = is_member(members, c);
    if (!found && (regex->flags & REG_ICASE))
        found = is_member(members, towupper(c)) || is_member(members, towlower(c));
    return instruction->operation == ONE_OF ? found : !found && c < UNICODE_END;
}

static void begin_step(struct automaton *automaton) {
    automaton->taker_count = 0;
    if (++automaton->stamp == 0) {
        memset(automaton->stamps, 0, 2 * backward_start(automaton->regex) * sizeof *automaton->stamps);
        automaton->stamp = 1;
    }
}

/* Follows a thread to all the takers that it can reach and no earlier one has. Returns whether it reaches
   `exit`. A back-reference counts as any text. */
static bool follow(struct automaton *automaton, int at, int exit, unsigned situations) {
    bool matches = false;
    int *pending = automaton->pending;
    for (;;) {
        const struct instruction *instruction = &automaton->regex->code[at];
        bool goes_on = automaton->stamps[at] != automaton->stamp && at != exit;
        automaton->stamps[at] = automaton->stamp;
        matches |= at == exit;
        if (goes_on) {
            enum operation operation = instruction->operation;
            if (operation <= REFERENCE)
                automaton->takers[automaton->taker_count++] = at;
            else if (operation >= JUMP)
                *pending++ = instruction->value;
            goes_on = operation == ASSERT ? instruction->value & situations
                                          : operation >= REFERENCE && operation != JUMP;
        }
        if (!goes_on && pending == automaton->pending)
            return matches;
        at = goes_on ? at + 1 : *--pending;
    }
}

int __regex_first_takers(struct automaton *automaton, unsigned situations, const int **takers) {
    begin_step(automaton);
    *takers = automaton->takers;
    return follow(automaton, 0, automaton->regex->root->size, situations) ? NO_MATCH : automaton->taker_count;
}

static bool reads_backward(const struct __regex *regex, int exit) {
    return exit >= backward_start(regex);
}

/* Finds the takers of a state, team by team, before a character of this context. Returns whether a match
   ends. */
static bool follow_teams(struct automaton *automaton, const struct key *key, enum context next) {
    unsigned situation = reads_backward(automaton->regex, key->exit) ? SITUATION(next, key->context)
                                                                     : SITUATION(key->context, next);
    bool matches = false;
    begin_step(automaton);
    for (int i = 0; i < key->count; i++) {
        if (key->threads[i] != END_OF_TEAM)
            matches |= follow(automaton, key->threads[i], key->exit, situation);
        else if (matches)
            return true;
        else
            automaton->takers[automaton->taker_count++] = END_OF_TEAM;
    }
    if (matches || !(key->flags & SEARCHING))
        return matches;
    automaton->takers[automaton->taker_count++] = END_OF_TEAM;
    return follow(automaton, 0, key->exit, situation);
}

static enum context context_of(const struct __regex *regex, unsigned c) {
    if (!regex->has_assertions)
        return OTHER;
    if (c == '\n' && (regex->flags & REG_NEWLINE))
        return LINE_BREAK;
    return c == '_' || (c < ASCII_END ? isalnum(c) : iswalnum(c)) ? WORD : OTHER;
}

static struct state *work_out_step(struct automaton *automaton, const struct key *from, unsigned c) {
    const struct __regex *regex = automaton->regex;
    struct key *key = automaton->key;
    enum context context = context_of(regex, c);
    int flags = follow_teams(automaton, from, context) ? FOLLOWS_MATCH : from->flags & SEARCHING;
    int count = 0;
    bool ends_team = false;
    for (int i = 0; i < automaton->taker_count; i++) {
        int at = automaton->takers[i];
        if (at == END_OF_TEAM) {
            ends_team = count > 0;
            continue;
        }
        bool is_reference = regex->code[at].operation == REFERENCE;
        if (!is_reference && !__regex_takes(regex, &regex->code[at], c))
            continue;
        if (ends_team)
            key->threads[count++] = END_OF_TEAM;
        key->threads[count++] = is_reference ? at : at + 1;
        ends_team = false;
    }
    *key = (struct key){from->exit, flags, context, count};
    return find_state(automaton);
}

static struct state *step(struct automaton *automaton, struct state *from, unsigned c) {
    const struct __regex *regex = automaton->regex;
    unsigned era = automaton->era;
    if (c < single_byte_end(regex)) {
        struct state *to = work_out_step(automaton, from->key, c);
        if (automaton->era == era)
            from->after[regex->class_of[c]] = to;
        return to;
    }
    if (!automaton->wide_steps && !(automaton->wide_steps = calloc(WIDE_STEPS, sizeof(struct wide_step))))
        return NULL;
    struct wide_step *known = &automaton->wide_steps[(from->hash + c) % WIDE_STEPS];
    if (known->from == from && known->c == c)
        return known->to;
    struct state *to = work_out_step(automaton, from->key, c);
    if (automaton->era == era && to)
        *known = (struct wide_step){from, to, c};
    return to;
}

static bool matches_before(struct automaton *automaton, struct state *state, enum context next) {
    if (!(state->known_contexts >> next & 1)) {
        state->known_contexts |= 1 << next;
        state->matching_contexts |= follow_teams(automaton, state->key, next) << next;
    }
    return state->matching_contexts >> next & 1;
}

/* Reads the character next to `at` on the way to `limit`, and returns the place beyond it. */
static int read_toward(const struct subject *subject, int at, int limit, unsigned *c) {
    bool is_utf8 = subject->regex->is_utf8;
    if (at < limit)
        return at + __read_character(subject->text + at, limit - at, is_utf8, c);
    int size = 1;
    while (is_utf8 && size < UTF8_MAX && at - size > limit && is_continuation(subject->text[at - size]))
        size++;
    if (__read_character(subject->text + at - size, size, is_utf8, c) == size)
        return at - size;
    return at - __read_character(subject->text + at - 1, 1, is_utf8, c);
}

static enum context context_beside(const struct subject *subject, int at, bool is_before) {
    int edge = is_before ? 0 : subject->length;
    if (!subject->regex->has_assertions)
        return OTHER;
    if (at == edge)
        return subject->flags & (is_before ? REG_NOTBOL : REG_NOTEOL) ? OPEN_EDGE : EDGE;
    unsigned c = subject->text[at - is_before];
    if (c >= ASCII_END)
        read_toward(subject, at, edge, &c);
    return context_of(subject->regex, c);
}

unsigned __regex_situation(const struct subject *subject, int at) {
    return SITUATION(context_beside(subject, at, true), context_beside(subject, at, false));
}

static struct state *first_state(const struct subject *subject, const struct scan *scan, int at) {
    struct key *key = subject->automaton->key;
    enum context behind = context_beside(subject, at, !reads_backward(subject->regex, scan->fragment.exit));
    *key = (struct key){scan->fragment.exit, scan->searches ? SEARCHING : 0, behind, !scan->searches};
    key->threads[0] = scan->fragment.entry;
    return find_state(subject->automaton);
}

/* The first place from `at` on where a match may start. */
static int skip(const struct subject *subject, int at, int end) {
    const struct __regex *regex = subject->regex;
    const unsigned char *text = subject->text;
    if (regex->first_byte_count == 1) {
        const unsigned char *found = memchr(text + at, regex->a_first_byte, end - at);
        return found ? found - text : end;
    }
    size_t place = at;
    while (place < (size_t)end && !regex->is_first_byte[text[place]])
        place++;
    return place;
}

static int note_match(const struct scan *scan, int at, int longest) {
    if (scan->ends)
        scan->ends[at] = true;
    return !scan->allowed || scan->allowed[at] ? at : longest;
}

int __regex_scan(const struct subject *subject, const struct scan *scan) {
    const unsigned char *class_of = subject->regex->class_of;
    bool is_backward = reads_backward(subject->regex, scan->fragment.exit);
    const unsigned char *next_bytes = subject->text - is_backward;
    long at = scan->from, to = scan->to, direction = is_backward ? -1 : 1;
    int longest = NO_MATCH;
    struct state *state = first_state(subject, scan, at);
    while (state && at != to) {
        if (state->flags & IDLE) {
            int start = skip(subject, at, to);
            if (start == to)
                return NO_MATCH;
            if (start != at && subject->regex->has_assertions && !(state = first_state(subject, scan, start)))
                break;
            at = start;
        }
        struct state *next;
        while ((next = state->after[class_of[next_bytes[at]]]) && !(next->flags & NOTABLE) &&
               at + direction != to)
            state = next, at += direction;
        int place = at;
        if (next) {
            at += direction;
        } else {
            unsigned c;
            at = read_toward(subject, at, to, &c);
            if (!(next = step(subject->automaton, state, c)))
                return NO_MEMORY;
        }
        state = next;
        if (state->flags & FOLLOWS_MATCH) {
            longest = note_match(scan, place, longest);
            if (scan->stops_at_first)
                return longest;
        }
        if (state->flags & DEAD)
            return longest;
    }
    if (!state)
        return NO_MEMORY;
    bool matches = matches_before(subject->automaton, state, context_beside(subject, to, is_backward));
    return matches ? note_match(scan, to, longest) : longest;
}
