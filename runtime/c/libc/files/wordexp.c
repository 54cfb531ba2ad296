/* wordexp. A shell runs only for a command substitution, so under WRDE_NOCMD no text can make one run.

   A field is gathered as a pattern, with a backslash before each character that was quoted. After an error
   nothing more is added or run. */
#include <ctype.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

#include "libc/files/arithmetic.h"
#include "libc/files/words.h"

struct field {
    char *pattern;
    size_t length, capacity;
    bool exists; /* perhaps as no more than a pair of quotes */
    bool has_wildcard;
    bool is_captured; /* it is an operand, and is never split */
};

struct expander {
    const char *at;
    int flags, error, depth;
    int skipping; /* how many of the enclosing words are not used */
    bool follows_space; /* white space of IFS has just ended a field */
    struct field field;
    struct words fields;
};

static void refuse(struct expander *expander, int error) {
    if (!expander->error)
        expander->error = error;
}

static bool is_live(const struct expander *expander) {
    return !expander->skipping && !expander->error;
}

static bool accept(struct expander *expander, char c) {
    bool found = *expander->at == c;
    expander->at += found;
    return found;
}

static void expect(struct expander *expander, char c) {
    if (!accept(expander, c))
        refuse(expander, WRDE_SYNTAX);
}

static void add(struct expander *expander, char c, bool is_quoted) {
    struct field *field = &expander->field;
    if (field->length + sizeof "\\c" > field->capacity) {
        char *moved = realloc(field->pattern, 2 * field->capacity + sizeof "\\c");
        if (!moved)
            refuse(expander, WRDE_NOSPACE);
        else
            field->pattern = moved, field->capacity = 2 * field->capacity + sizeof "\\c";
    }
    if (!is_live(expander))
        return;
    if (c == '\\' || (is_quoted && ispunct(c)))
        field->pattern[field->length++] = '\\';
    field->pattern[field->length++] = c;
    field->pattern[field->length] = '\0';
    field->exists = true;
    field->has_wildcard |= !is_quoted && strchr("*?[", c);
}

/* Gives the field's pattern, which is the caller's to free, and leaves the field empty. */
static char *take_pattern(struct expander *expander) {
    char *pattern = expander->field.length > 0 ? expander->field.pattern : strdup("");
    if (pattern != expander->field.pattern)
        free(expander->field.pattern);
    if (!pattern)
        refuse(expander, WRDE_NOSPACE);
    expander->field = (struct field){0};
    return pattern;
}

static void add_field(struct expander *expander, char *text) {
    if (!__words_add(&expander->fields, text))
        refuse(expander, WRDE_NOSPACE);
}

static void end_field(struct expander *expander) {
    bool has_wildcard = expander->field.has_wildcard;
    char *pattern = expander->field.exists ? take_pattern(expander) : NULL;
    if (!pattern)
        return;
    glob_t paths = {0};
    if (has_wildcard && glob(pattern, 0, NULL, &paths) == GLOB_NOSPACE)
        refuse(expander, WRDE_NOSPACE);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        add_field(expander, strdup(paths.gl_pathv[i]));
    paths.gl_pathc == 0 ? add_field(expander, __remove_escapes(pattern)) : free(pattern);
    globfree(&paths);
}

/* Adds a character that an expansion has made, at which IFS may split the field. */
static void add_result(struct expander *expander, char c, bool is_quoted) {
    if (is_quoted || expander->field.is_captured || !is_live(expander) ||
        !strchr(getenv("IFS") ?: " \t\n", c)) {
        add(expander, c, is_quoted);
        return;
    }
    bool follows_space = isspace(c) && (expander->follows_space || expander->field.exists);
    expander->field.exists |= !isspace(c) && !expander->follows_space;
    expander->follows_space = follows_space;
    end_field(expander);
}

static void add_results(struct expander *expander, const char *text, size_t length, bool is_quoted) {
    for (size_t i = 0; i < length && text[i]; i++)
        add_result(expander, text[i], is_quoted);
}

static void add_number(struct expander *expander, long number, bool is_quoted) {
    char text[sizeof "-9223372036854775808"];
    add_results(expander, text, sprintf(text, "%ld", number), is_quoted);
}

/* Expands the text up to `end`, and passes that. */
static void expand_through(struct expander *expander, char end, bool is_quoted);

/* The same, into a pattern that the caller frees. Null if it is not to be used. */
static char *capture_through(struct expander *expander, char end, bool is_quoted) {
    struct field outer = expander->field;
    expander->field = (struct field){.is_captured = true};
    expand_through(expander, end, is_quoted);
    char *pattern = is_live(expander) ? take_pattern(expander) : NULL;
    free(expander->field.pattern);
    expander->field = outer;
    return pattern;
}

/* Takes a command from malloc. */
static void substitute_command(struct expander *expander, char *command, bool is_quoted) {
    if (expander->flags & WRDE_NOCMD)
        refuse(expander, WRDE_CMDSUB);
    const char *preamble = expander->flags & WRDE_SHOWERR ? "" : "exec 2>/dev/null\n";
    char *script = command ? __joined(preamble, "", 0, command) : NULL;
    FILE *output = script && is_live(expander) ? popen(script, "re") : NULL;
    if (!output && is_live(expander))
        refuse(expander, WRDE_NOSPACE);
    size_t newlines = 0; /* those at the end are dropped */
    for (int c; output && (c = getc(output)) != EOF;) {
        for (; c != '\n' && newlines > 0; newlines--)
            add_result(expander, '\n', is_quoted);
        if (c == '\n')
            newlines++;
        else if (c)
            add_result(expander, c, is_quoted);
    }
    if (output)
        pclose(output);
    free(script);
    free(command);
}

static void expand_backquotes(struct expander *expander, bool is_quoted) {
    char *command = strdup(expander->at), *end = command;
    for (; command && *expander->at && *expander->at != '`'; *end++ = *expander->at++)
        if (expander->at[0] == '\\' && expander->at[1] &&
            strchr(is_quoted ? "$`\\\"" : "$`\\", expander->at[1]))
            expander->at++;
    if (command) {
        *end = '\0';
        expect(expander, '`');
    }
    substitute_command(expander, command, is_quoted);
}

/* The parenthesis that closes one before `at`, or the end of the text. */
static const char *closing_parenthesis(const char *at) {
    char quote = '\0';
    for (size_t depth = 0; *at && (quote || depth > 0 || *at != ')'); at++) {
        if (*at == '\\' && at[1] && quote != '\'')
            at++;
        else if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote ^= *at;
        else if (!quote)
            depth += (*at == '(') - (*at == ')');
    }
    return at;
}

static void expand_parentheses(struct expander *expander, bool is_quoted) {
    const char *start = expander->at, *end = closing_parenthesis(start);
    if (*start == '(' && closing_parenthesis(start + 1) + 1 == end) {
        expander->at++;
        char *expression = capture_through(expander, ')', true);
        long value;
        if (expression && __evaluate_arithmetic(__remove_escapes(expression), &value))
            add_number(expander, value, is_quoted);
        else if (expression)
            refuse(expander, WRDE_SYNTAX);
        free(expression);
        expect(expander, ')');
    } else {
        expander->at = end;
        expect(expander, ')');
        substitute_command(expander, strndup(start, end - start), is_quoted);
    }
}

/* Adds the value without the shortest or longest match of a pattern at its start or end. */
static void add_trimmed(struct expander *expander, const char *value, bool trims_start, bool is_quoted) {
    bool wants_longest = accept(expander, trims_start ? '#' : '%');
    char *pattern = capture_through(expander, '}', false), *copy = strdup(value);
    size_t length = strlen(value), removed = 0;
    if (!copy)
        refuse(expander, WRDE_NOSPACE);
    for (size_t i = 0; pattern && copy && i <= length; i++) {
        size_t size = wants_longest ? length - i : i;
        copy[size] = '\0';
        bool matches = fnmatch(pattern, trims_start ? copy : value + length - size, 0) == 0;
        copy[size] = value[size];
        if (matches) {
            removed = size;
            break;
        }
    }
    add_results(expander, value + (trims_start ? removed : 0), length - removed, is_quoted);
    free(pattern);
    free(copy);
}

/* ${name=word} and ${name?word}, for a variable that has no value. */
static void assign_or_complain(struct expander *expander, const char *name, bool assigns, bool is_quoted) {
    char *word = capture_through(expander, '}', is_quoted);
    if (!word)
        return;
    __remove_escapes(word);
    if (!assigns && (expander->flags & WRDE_SHOWERR))
        fprintf(stderr, "%s: %s\n", name, *word ? word : "parameter null or not set");
    if (!assigns || setenv(name, word, true) < 0)
        refuse(expander, assigns ? WRDE_NOSPACE : WRDE_BADVAL);
    add_results(expander, word, -1, is_quoted);
    free(word);
}

/* ${name-word} and the other forms that ask whether there is a value. */
static void expand_conditional(struct expander *expander, const char *name, const char *value,
                               bool is_quoted) {
    bool has_value = accept(expander, ':') ? value && *value : value != NULL;
    char form = *expander->at;
    if (!form || !strchr("-=?+", form)) {
        refuse(expander, WRDE_SYNTAX);
        return;
    }
    expander->at++;
    if (!has_value && (form == '=' || form == '?')) {
        assign_or_complain(expander, name, form == '=', is_quoted);
        return;
    }
    bool skips_word = has_value != (form == '+');
    expander->skipping += skips_word;
    expand_through(expander, '}', is_quoted);
    expander->skipping -= skips_word;
    if (has_value && skips_word)
        add_results(expander, value, -1, is_quoted);
}

/* There are no arguments, and no commands before this one, so of the special parameters only $$ is set. */
static size_t parameter_length(const char *text, bool is_braced) {
    if (isdigit(*text))
        return is_braced ? strspn(text, "0123456789") : 1;
    return *text && strchr("$@*#?!-", *text) ? 1 : __name_length(text);
}

static void expand_parameter(struct expander *expander, bool is_braced, bool is_quoted) {
    bool wants_length = is_braced && expander->at[0] && expander->at[1] != '}' && accept(expander, '#');
    size_t length = parameter_length(expander->at, is_braced);
    char *name = strndup(expander->at, length), process[sizeof "-2147483648"];
    if (!name || length == 0) {
        refuse(expander, name ? WRDE_SYNTAX : WRDE_NOSPACE);
        free(name);
        return;
    }
    expander->at += length;
    const char *value = *name == '$' ? sprintf(process, "%d", getpid()), process : getenv(name);
    bool is_conditional = is_braced && !wants_length && !strchr("}#%", *expander->at);
    if (!value && !is_conditional && (expander->flags & WRDE_UNDEF) && is_live(expander))
        refuse(expander, WRDE_BADVAL);
    if (is_conditional) {
        expand_conditional(expander, name, value, is_quoted);
    } else if (wants_length) {
        expect(expander, '}');
        size_t characters = mbstowcs(NULL, value ?: "", 0);
        add_number(expander, characters == (size_t)-1 ? strlen(value) : characters, is_quoted);
    } else if (is_braced && (accept(expander, '#') || accept(expander, '%'))) {
        add_trimmed(expander, value ?: "", expander->at[-1] == '#', is_quoted);
    } else {
        if (is_braced)
            expect(expander, '}');
        add_results(expander, value ?: "", -1, is_quoted);
    }
    free(name);
}

static void expand_dollar(struct expander *expander, bool is_quoted) {
    if (accept(expander, '('))
        expand_parentheses(expander, is_quoted);
    else if (accept(expander, '{'))
        expand_parameter(expander, true, is_quoted);
    else if (parameter_length(expander->at, false) > 0)
        expand_parameter(expander, false, is_quoted);
    else
        add(expander, '$', is_quoted);
}

static void expand_tilde(struct expander *expander) {
    size_t length = strcspn(expander->at, "/} \t");
    char *home = __home_of(expander->at, length);
    add_results(expander, home ?: "~", -1, true);
    expander->at += home ? length : 0;
    free(home);
}

static void expand_backslash(struct expander *expander, bool is_quoted) {
    if (!*expander->at)
        refuse(expander, WRDE_SYNTAX);
    else if (is_quoted && !strchr("$`\"\\\n", *expander->at))
        add(expander, '\\', true);
    else if (!accept(expander, '\n'))
        add(expander, *expander->at++, true);
}

/* If a quotation or an expansion is next, deals with it and returns true. */
static bool expand_special(struct expander *expander, bool is_quoted, bool starts_word) {
    if (accept(expander, '\\')) {
        expand_backslash(expander, is_quoted);
    } else if (accept(expander, '$')) {
        expand_dollar(expander, is_quoted);
    } else if (accept(expander, '`')) {
        expand_backquotes(expander, is_quoted);
    } else if (accept(expander, '"')) {
        expander->field.exists |= is_live(expander);
        expand_through(expander, '"', true);
    } else if (!is_quoted && accept(expander, '\'')) {
        expander->field.exists |= is_live(expander);
        while (*expander->at && *expander->at != '\'')
            add(expander, *expander->at++, true);
        expect(expander, '\'');
    } else if (!is_quoted && starts_word && accept(expander, '~')) {
        expand_tilde(expander);
    } else {
        return false;
    }
    return true;
}

static void expand_through(struct expander *expander, char end, bool is_quoted) {
    const char *start = expander->at;
    if (++expander->depth > MOST_NESTING)
        refuse(expander, WRDE_NOSPACE);
    for (int parentheses = 0; *expander->at && (*expander->at != end || parentheses) && !expander->error;) {
        if (expand_special(expander, is_quoted, expander->at == start))
            continue;
        if (end == ')')
            parentheses += (*expander->at == '(') - (*expander->at == ')');
        add_result(expander, *expander->at++, is_quoted);
    }
    expander->depth--;
    expect(expander, end);
}

static void expand_words(struct expander *expander) {
    for (const char *word = expander->at; *expander->at && !expander->error;) {
        if (isblank(*expander->at)) {
            end_field(expander);
            expander->follows_space = false;
            word = ++expander->at;
        } else if (strchr("\n|&;<>(){}", *expander->at)) {
            refuse(expander, WRDE_BADCHAR);
        } else if (!expand_special(expander, false, expander->at == word)) {
            add(expander, *expander->at++, false);
        }
    }
    end_field(expander);
    free(expander->field.pattern);
}

int wordexp(const char *text, wordexp_t *result, int flags) {
    struct expander expander = {text, flags};
    expand_words(&expander);
    if (expander.error && expander.error != WRDE_NOSPACE) {
        __words_free(&expander.fields, 0);
        return expander.error;
    }
    if (flags & WRDE_REUSE)
        wordfree(result);
    if (!(flags & WRDE_APPEND))
        *result = (wordexp_t){.we_offs = flags & WRDE_DOOFFS ? result->we_offs : 0};
    bool delivered = __words_deliver(&expander.fields, &result->we_wordv, &result->we_wordc, result->we_offs);
    return delivered ? expander.error : WRDE_NOSPACE;
}

void wordfree(wordexp_t *result) {
    if (result->we_wordv)
        __words_free(&(struct words){result->we_wordv, result->we_offs + result->we_wordc}, result->we_offs);
    result->we_wordv = NULL;
    result->we_wordc = 0;
}
