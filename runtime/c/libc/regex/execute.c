/* regexec: does no more than the caller's question needs. Threads may share a regex_t, and never wait for
   it. */
#include <limits.h>
#include <string.h>

#include "libc/regex/program.h"

static struct automaton *borrow_automaton(struct __regex *regex) {
    for (int i = 0; i < SPARE_AUTOMATA; i++) {
        struct automaton *automaton = __atomic_exchange_n(&regex->spare[i], NULL, __ATOMIC_ACQUIRE);
        if (automaton)
            return automaton;
    }
    return __regex_new_automaton(regex);
}

static void return_automaton(struct __regex *regex, struct automaton *automaton) {
    for (int i = 0; i < SPARE_AUTOMATA && automaton; i++)
        automaton = __atomic_exchange_n(&regex->spare[i], automaton, __ATOMIC_ACQ_REL);
    __regex_free_automaton(automaton);
}

static int find(const struct subject *subject, int from, regmatch_t *groups, size_t count) {
    const struct __regex *regex = subject->regex;
    struct fragment forward = {0, regex->root->size};
    struct fragment backward = {backward_start(regex), backward_start(regex) + regex->root->size};
    bool only_decides = count == 0 && !regex->has_references;
    int end = __regex_scan(subject,
                           &(struct scan){forward, from, subject->length, !regex->is_anchored, only_decides});
    if (end < 0)
        return end == NO_MATCH ? REG_NOMATCH : REG_ESPACE;
    if (only_decides)
        return 0;
    int start = regex->is_anchored ? from : __regex_scan(subject, &(struct scan){backward, end, from});
    if (start < 0)
        return REG_ESPACE;
    if (regex->has_references)
        return __regex_backtrack(subject, start, groups, count);
    groups[0] = (regmatch_t){start, end};
    for (size_t i = 1; i < count; i++)
        groups[i] = (regmatch_t){-1, -1};
    return count > 1 ? __regex_find_groups(subject, groups, count) : 0;
}

int regexec(const regex_t *compiled, const char *text, size_t count, regmatch_t *groups, int flags) {
    struct __regex *regex = compiled->__compiled;
    if (flags & ~(REG_NOTBOL | REG_NOTEOL | REG_STARTEND))
        return REG_BADPAT;
    size_t from = flags & REG_STARTEND ? groups->rm_so : 0;
    size_t length = flags & REG_STARTEND ? (size_t)groups->rm_eo : strlen(text);
    if (from > length)
        return REG_NOMATCH;
    struct automaton *automaton = length < INT_MAX ? borrow_automaton(regex) : NULL;
    if (!automaton)
        return REG_ESPACE;
    if (regex->flags & REG_NOSUB)
        count = 0;
    size_t existing = count <= regex->group_count ? count : regex->group_count + 1;
    struct subject subject = {regex, automaton, (const unsigned char *)text, length, flags};
    int error = find(&subject, from, groups, existing);
    return_automaton(regex, automaton);
    for (size_t i = existing; i < count && !error; i++)
        groups[i] = (regmatch_t){-1, -1};
    return error;
}
