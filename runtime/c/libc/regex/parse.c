/* From a pattern to its tree. What POSIX leaves undefined means what it does on other Linux systems.
   Every function that makes a node gives null after an error. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "libc/regex/program.h"

/* The height bounds every recursion over the tree. */
enum { MOST_HEIGHT = 400, MOST_INSTRUCTIONS = 1 << 20, LAST_REFERENCE = 9, NO_NUMBER = -1 };

struct parser {
    struct __regex *regex;
    const char *at;
    bool is_extended;
    int depth, error;
    unsigned closed_groups; /* a bit for each that can be referred to */
};

static void *refuse(struct parser *parser, int error) {
    if (!parser->error)
        parser->error = error;
    return NULL;
}

static void *allocate(struct parser *parser, size_t size) {
    void **block = malloc(sizeof *block + size);
    if (!block)
        return refuse(parser, REG_ESPACE);
    *block = parser->regex->allocations;
    parser->regex->allocations = block;
    return block + 1;
}

static bool accept(struct parser *parser, char c) {
    bool found = *parser->at == c;
    parser->at += found;
    return found;
}

/* The length of an operator, if it is next. A basic expression has a backslash before it. */
static int operator_length(const struct parser *parser, char symbol) {
    if (parser->is_extended || symbol == '*')
        return *parser->at == symbol;
    return *parser->at == '\\' && parser->at[1] == symbol ? 2 : 0;
}

static bool accept_operator(struct parser *parser, char symbol) {
    int length = operator_length(parser, symbol);
    parser->at += length;
    return length > 0;
}

static unsigned read_character(struct parser *parser) {
    unsigned c;
    parser->at += __read_character(parser->at, UTF8_MAX, parser->regex->is_utf8, &c);
    return c;
}

static long long code_size(const struct node *node, int child_count, long long children_size) {
    switch (node->kind) {
    case ATOM:
        return 1;
    case GROUP:
        return children_size + 2;
    case SEQUENCE:
        return children_size;
    case CHOICE:
        return children_size + 2 * (child_count - 1);
    default:
        if (node->most == UNBOUNDED)
            return node->least > 0 ? node->least * children_size + 1 : children_size + 2;
        return node->most * children_size + node->most - node->least;
    }
}

static struct node *make_node(struct parser *parser, struct node model) {
    int child_count = 0;
    long long size = 0;
    for (const struct node *child = model.child; child; child = child->next, child_count++) {
        size += child->size;
        if (child->height >= model.height)
            model.height = child->height + 1;
        if (!model.first_group)
            model.first_group = child->first_group;
    }
    size = code_size(&model, child_count, size);
    if (size > MOST_INSTRUCTIONS || model.height > MOST_HEIGHT)
        return refuse(parser, REG_ESIZE);
    model.size = size;
    struct node *node = parser->error ? NULL : allocate(parser, sizeof *node);
    if (node)
        *node = model;
    return node;
}

static struct node *make_atom(struct parser *parser, enum operation operation, unsigned value,
                              const struct member *members) {
    return make_node(parser, (struct node){ATOM, .atom = {operation, value, members}});
}

static struct node *make_assertion(struct parser *parser, unsigned situations) {
    parser->regex->has_assertions = true;
    return make_atom(parser, ASSERT, situations, NULL);
}

static const struct member *add_member(struct parser *parser, struct member model) {
    struct member *member = allocate(parser, sizeof *member);
    if (member)
        *member = model;
    return member;
}

static const struct member *add_character(struct parser *parser, const struct member *members, unsigned c) {
    return add_member(parser, (struct member){members, 0, c, c});
}

static struct node *make_complement(struct parser *parser, const struct member *members) {
    if (parser->regex->flags & REG_NEWLINE)
        members = add_character(parser, members, '\n');
    return make_atom(parser, NONE_OF, 0, members);
}

static wctype_t class_named(struct parser *parser, const char *end) {
    char name[sizeof "xdigit"] = "";
    size_t length = end - parser->at;
    wctype_t class = length < sizeof name ? wctype(memcpy(name, parser->at, length)) : 0;
    if (!class)
        refuse(parser, REG_ECTYPE);
    bool names_case = class == wctype("upper") || class == wctype("lower");
    return names_case && (parser->regex->flags & REG_ICASE) ? wctype("alpha") : class;
}

/* Reads a character, [.c.], [=c=] or [:class:]. Returns whether that may be the end of a range. */
static bool read_element(struct parser *parser, struct member *element) {
    char kind = *parser->at == '[' ? parser->at[1] : '\0';
    if (kind != '.' && kind != '=' && kind != ':') {
        if (*parser->at)
            element->first = element->last = read_character(parser);
        else
            refuse(parser, REG_EBRACK);
        return true;
    }
    parser->at += 2;
    const char *end = strstr(parser->at, (char[]){kind, ']', '\0'});
    if (!end)
        return refuse(parser, REG_EBRACK);
    if (kind == ':') {
        element->class = class_named(parser, end);
    } else {
        element->first = element->last = read_character(parser);
        if (parser->at != end)
            refuse(parser, REG_ECOLLATE);
    }
    parser->at = end + 2;
    return kind == '.';
}

static bool is_at_range(const struct parser *parser) {
    return parser->at[0] == '-' && parser->at[1] != ']';
}

static struct node *parse_bracket(struct parser *parser) {
    bool is_negated = accept(parser, '^');
    const struct member *members = NULL;
    if (!*parser->at)
        return refuse(parser, REG_BADPAT);
    do {
        struct member member = {members}, end = {0};
        if (members && is_at_range(parser))
            return refuse(parser, REG_ERANGE);
        if (read_element(parser, &member) && is_at_range(parser)) {
            parser->at++;
            if (!read_element(parser, &end) || end.last < member.first)
                refuse(parser, REG_ERANGE);
            member.last = end.last;
        }
        members = add_member(parser, member);
    } while (!parser->error && !accept(parser, ']'));
    return is_negated ? make_complement(parser, members) : make_atom(parser, ONE_OF, 0, members);
}

/* \w, \s, and in upper case their complements. */
static struct node *make_shorthand(struct parser *parser, char letter) {
    bool is_word = tolower(letter) == 'w';
    const struct member *members =
        add_member(parser, (struct member){NULL, wctype(is_word ? "alnum" : "space")});
    if (is_word)
        members = add_character(parser, members, '_');
    return make_atom(parser, isupper(letter) ? NONE_OF : ONE_OF, 0, members);
}

/* Zero if the escape is no assertion. */
static unsigned situations_of(char escaped) {
    switch (escaped) {
    case '<':
        return FOLLOWED_BY(WORD) & ~PRECEDED_BY(WORD);
    case '>':
        return PRECEDED_BY(WORD) & ~FOLLOWED_BY(WORD);
    case 'b':
        return PRECEDED_BY(WORD) ^ FOLLOWED_BY(WORD);
    case 'B':
        return PRECEDED_BY(WORD) ^ FOLLOWED_BY(WORD) ^ ANY_SITUATION;
    case '`':
        return PRECEDED_BY(EDGE) | PRECEDED_BY(OPEN_EDGE);
    case '\'':
        return FOLLOWED_BY(EDGE) | FOLLOWED_BY(OPEN_EDGE);
    default:
        return 0;
    }
}

static struct node *parse_literal(struct parser *parser) {
    return make_atom(parser, CHARACTER, folded(parser->regex, read_character(parser)), NULL);
}

static struct node *parse_escape(struct parser *parser) {
    char c = *parser->at;
    if (!c)
        return refuse(parser, REG_EESCAPE);
    if (!strchr("123456789wWsS", c) && !situations_of(c))
        return parse_literal(parser);
    parser->at++;
    if (situations_of(c))
        return make_assertion(parser, situations_of(c));
    if (!isdigit(c))
        return make_shorthand(parser, c);
    if (!(parser->closed_groups >> (c - '0') & 1))
        return refuse(parser, REG_ESUBREG);
    parser->regex->has_references = true;
    return make_atom(parser, REFERENCE, c - '0', NULL);
}

static struct node *parse_choice(struct parser *parser);

static struct node *parse_group(struct parser *parser) {
    unsigned number = ++parser->regex->group_count;
    if (++parser->depth > MOST_HEIGHT)
        return refuse(parser, REG_ESIZE);
    struct node *child = parse_choice(parser);
    parser->depth--;
    if (!accept_operator(parser, ')'))
        return refuse(parser, REG_EPAREN);
    if (number <= LAST_REFERENCE)
        parser->closed_groups |= 1 << number;
    return make_node(parser, (struct node){GROUP, .first_group = number, .child = child});
}

static bool is_at_end_of_sequence(const struct parser *parser) {
    return !*parser->at || operator_length(parser, '|') ||
           (parser->depth > 0 && operator_length(parser, ')'));
}

/* In a basic expression ^ and $ are anchors only at the ends of a sequence, and * with nothing to repeat is
   itself. */
static struct node *parse_atom(struct parser *parser, bool is_first) {
    if (operator_length(parser, '{') || (parser->is_extended && strchr("*+?", *parser->at)))
        return refuse(parser, REG_BADRPT);
    if (!parser->is_extended && operator_length(parser, ')'))
        return refuse(parser, REG_EPAREN);
    if (accept_operator(parser, '('))
        return parse_group(parser);
    if (accept(parser, '['))
        return parse_bracket(parser);
    if (accept(parser, '\\'))
        return parse_escape(parser);
    if (accept(parser, '.'))
        return make_complement(parser, add_character(parser, NULL, '\0'));
    if ((parser->is_extended || is_first) && accept(parser, '^'))
        return make_assertion(parser, PRECEDED_BY(EDGE) | PRECEDED_BY(LINE_BREAK));
    if (!accept(parser, '$'))
        return parse_literal(parser);
    if (parser->is_extended || is_at_end_of_sequence(parser))
        return make_assertion(parser, FOLLOWED_BY(EDGE) | FOLLOWED_BY(LINE_BREAK));
    return make_atom(parser, CHARACTER, '$', NULL);
}

static int read_count(struct parser *parser) {
    int count = isdigit(*parser->at) ? 0 : NO_NUMBER;
    for (; isdigit(*parser->at); parser->at++)
        if (count <= RE_DUP_MAX)
            count = count * 10 + (*parser->at - '0');
    return count;
}

static void read_interval(struct parser *parser, struct node *model) {
    int least = read_count(parser);
    bool has_comma = accept(parser, ',');
    int most = has_comma ? read_count(parser) : least;
    model->least = least == NO_NUMBER ? 0 : least;
    model->most = most == NO_NUMBER ? UNBOUNDED : most;
    if (!accept_operator(parser, '}'))
        refuse(parser, strstr(parser->at, parser->is_extended ? "}" : "\\}") ? REG_BADBR : REG_EBRACE);
    else if (most == NO_NUMBER ? !has_comma : most < least)
        refuse(parser, REG_BADBR);
    else if (least > RE_DUP_MAX || most > RE_DUP_MAX)
        refuse(parser, REG_ESIZE);
}

static struct node *parse_repetitions(struct parser *parser, struct node *node) {
    while (node && !(node->kind == ATOM && node->atom.operation == ASSERT)) {
        struct node model = {REPETITION, .most = UNBOUNDED, .child = node};
        if (accept_operator(parser, '+'))
            model.least = 1;
        else if (accept_operator(parser, '?'))
            model.most = 1;
        else if (accept_operator(parser, '{'))
            read_interval(parser, &model);
        else if (!accept_operator(parser, '*'))
            break;
        node = make_node(parser, model);
    }
    return node;
}

/* A list of one is that one. */
static struct node *make_list(struct parser *parser, int kind, struct node *first) {
    if (parser->error)
        return NULL;
    return first && !first->next ? first : make_node(parser, (struct node){kind, .child = first});
}

static struct node *parse_sequence(struct parser *parser) {
    struct node *first = NULL, **link = &first;
    while (!is_at_end_of_sequence(parser) && (*link = parse_repetitions(parser, parse_atom(parser, !first))))
        link = &(*link)->next;
    return make_list(parser, SEQUENCE, first);
}

static struct node *parse_choice(struct parser *parser) {
    struct node *first = NULL, **link = &first;
    while ((*link = parse_sequence(parser)) && accept_operator(parser, '|'))
        link = &(*link)->next;
    return make_list(parser, CHOICE, first);
}

int __regex_parse(struct __regex *regex, const char *pattern) {
    struct parser parser = {regex, pattern, regex->flags & REG_EXTENDED};
    regex->root = parse_choice(&parser);
    return parser.error;
}
