/* Dividing a match among the groups, by POSIX's rule: from left to right, each part takes the longest text
   that still lets the rest match. A backward scan marks where the rest can start, and a forward scan of the
   part picks the last of those places that it can end at. Only nodes that hold a wanted group are looked
   into, and of a repetition only the last round. */
#include <stdlib.h>
#include <string.h>

#include "libc/regex/program.h"

struct divider {
    const struct subject *subject;
    regmatch_t *groups;
    size_t count;
    bool *rest_starts; /* by place in the text, within the whole match */
    bool lacks_memory;
};

/* A node, where its code starts in each direction, and the text that it must match. */
struct part {
    const struct node *node;
    int forward, backward;
    int start, end;
};

static bool is_wanted(const struct divider *divider, const struct node *node) {
    return node->first_group != 0 && node->first_group < divider->count;
}

static int run(struct divider *divider, const struct scan *scan) {
    int end = __regex_scan(divider->subject, scan);
    divider->lacks_memory |= end == NO_MEMORY;
    return end;
}

static void mark_rest(struct divider *divider, struct fragment rest, int start, int end) {
    memset(&divider->rest_starts[start], false, end - start + 1);
    run(divider, &(struct scan){rest, end, start, .ends = divider->rest_starts});
}

/* The end of the part's longest match within its text. */
static int longest(struct divider *divider, const struct part *part, const bool *allowed) {
    struct fragment code = {part->forward, part->forward + part->node->size};
    return run(divider, &(struct scan){code, part->start, part->end, .allowed = allowed});
}

static void divide(struct divider *divider, const struct part *part);

static void divide_sequence(struct divider *divider, const struct part *whole) {
    const struct node *last_wanted = NULL;
    for (const struct node *child = whole->node->child; child; child = child->next)
        if (is_wanted(divider, child))
            last_wanted = child;
    struct part part = {whole->node->child, whole->forward, whole->backward + whole->node->size,
                        whole->start};
    for (; part.node != last_wanted->next && !divider->lacks_memory; part.node = part.node->next) {
        part.backward -= part.node->size;
        part.end = whole->end;
        if (part.node->next) {
            /* An atom has no choice of where to end. */
            bool has_choice = part.node->kind != ATOM;
            if (has_choice)
                mark_rest(divider, (struct fragment){whole->backward, part.backward}, part.start, part.end);
            part.end = longest(divider, &part, has_choice ? divider->rest_starts : NULL);
        }
        divide(divider, &part);
        part.forward += part.node->size;
        part.start = part.end;
    }
}

static void divide_choice(struct divider *divider, const struct part *whole) {
    struct part part = *whole;
    for (part.node = whole->node->child; part.node->next; part.node = part.node->next) {
        part.forward++, part.backward++;
        if (longest(divider, &part, NULL) == part.end)
            break;
        part.forward += part.node->size + 1;
        part.backward += part.node->size + 1;
    }
    divide(divider, &part);
}

/* A round is empty only if it must be, or if it is the only one. Any copy of the child's code serves. */
static void divide_repetition(struct divider *divider, const struct part *whole) {
    const struct node *node = whole->node;
    int first_copy = node->least == 0;
    struct part round = {node->child, whole->forward + first_copy, whole->backward + first_copy, whole->start,
                         whole->end};
    if (node->most == 0 || (round.start == round.end && longest(divider, &round, NULL) != round.end))
        return;
    for (int done = 1, marked = -1; round.start < round.end && done != node->most; done++) {
        struct fragment rest = {whole->backward + after_rounds(node, done), whole->backward + node->size};
        if (rest.entry != marked)
            mark_rest(divider, rest, round.start, round.end);
        marked = rest.entry;
        int end = longest(divider, &round, divider->rest_starts);
        if (divider->lacks_memory || (end == round.end && done >= node->least))
            break;
        round.start = end;
    }
    divide(divider, &round);
}

static void divide(struct divider *divider, const struct part *part) {
    const struct node *node = part->node;
    if (!is_wanted(divider, node) || divider->lacks_memory)
        return;
    if (node->kind == SEQUENCE) {
        divide_sequence(divider, part);
    } else if (node->kind == CHOICE) {
        divide_choice(divider, part);
    } else if (node->kind == REPETITION) {
        divide_repetition(divider, part);
    } else {
        divider->groups[node->first_group] = (regmatch_t){part->start, part->end};
        divide(divider,
               &(struct part){node->child, part->forward + 1, part->backward + 1, part->start, part->end});
    }
}

int __regex_find_groups(const struct subject *subject, regmatch_t *groups, size_t count) {
    int start = groups->rm_so, end = groups->rm_eo;
    bool *marks = malloc((size_t)end - start + 1);
    if (!marks)
        return REG_ESPACE;
    struct divider divider = {subject, groups, count, marks - start};
    divide(&divider, &(struct part){subject->regex->root, 0, backward_start(subject->regex), start, end});
    free(marks);
    return divider.lacks_memory ? REG_ESPACE : 0;
}
