/* Where seeded random patterns match, in both syntaxes and both locales, and which of them are refused.
   Assertions stay outside repetitions, where glibc gets them wrong. */
#include <locale.h>
#include <regex.h>
#include <stdbool.h>

#include "../libc/seeded.h"

static bool is_extended, is_utf8;
static char pattern[4096];

static void add_operator(const char *symbol) {
    strcat(strcat(pattern, is_extended ? "" : "\\"), symbol);
}

static void add_choice(int depth);

static void add_piece(int depth) {
    static const char *const atoms[] = {
        "a", "a", "b", "b", "c", "A", ".", " ", "[ab]", "[^a]", "[b-d]", "[]a]", "[[:upper:]_]", "\\w", "\\W", "\\S",
        "\\.",
    };
    static const char *const wide_atoms[] = {"é", "É", "[aé]", "[^é]", "語", "[[:alpha:]]"};
    static const char *const counts[] = {"{2", "{0,2", "{1,", "{2,3", "{,1", "{0"};
    if (depth > 0 && below(4) == 0) {
        add_operator("(");
        add_choice(depth - 1);
        add_operator(")");
    } else {
        strcat(pattern, is_utf8 && below(4) == 0 ? PICK(wide_atoms) : PICK(atoms));
    }
    unsigned repetition = below(10);
    if (repetition < 2)
        strcat(pattern, "*");
    else if (repetition < 4)
        add_operator(repetition == 2 ? "+" : "?");
    else if (repetition == 4)
        add_operator(PICK(counts)), add_operator("}");
}

static void add_choice(int depth) {
    for (unsigned count = below(10) ? 1 + below(3) : 0; count > 0; count--)
        add_piece(depth);
    if (below(4) == 0)
        add_operator("|"), add_choice(depth);
}

static void make_pattern(void) {
    static const char *const starts[] = {"^", "\\<", "\\b", "\\`"};
    static const char *const ends[] = {"$", "\\>", "\\b", "\\'"};
    strcpy(pattern, below(4) ? "" : PICK(starts));
    add_choice(2);
    strcat(pattern, below(4) ? "" : PICK(ends));
}

static void try_text(const regex_t *regex, int flags) {
    static const char *const letters[] = {"a", "a", "b", "b", "c", "A", "B", " ", ".", "_", "]"};
    static const char *const wide_letters[] = {"é", "É", "語", "€"};
    char text[64] = "", line[sizeof pattern + 200];
    for (unsigned length = below(12); length > 0; length--) {
        bool breaks = (flags & REG_NEWLINE) && below(8) == 0;
        strcat(text, breaks ? "\n" : is_utf8 && below(4) == 0 ? PICK(wide_letters) : PICK(letters));
    }
    int edges = below(4) ? 0 : below(4);
    regmatch_t match = {-1, -1};
    int decided = regexec(regex, text, 0, NULL, edges), located = regexec(regex, text, 1, &match, edges);
    sprintf(line, "/%s/%d on '%s' %d: %d %d %d-%d", pattern, flags, text, edges, decided, located,
            match.rm_so, match.rm_eo);
    note(line);
}

static void try_matching(void) {
    int flags = (below(2) ? REG_EXTENDED : 0) | (below(4) ? 0 : REG_ICASE) | (below(4) ? 0 : REG_NEWLINE);
    is_extended = flags & REG_EXTENDED;
    make_pattern();
    regex_t regex;
    if (regcomp(&regex, pattern, flags) != 0) {
        printf("/%s/ is refused\n", pattern);
        return;
    }
    for (int i = 0; i < 8; i++)
        try_text(&regex, flags);
    regfree(&regex);
}

static void try_syntax(void) {
    static const char *const tokens[] = {
        "a", "b", "(", ")", "\\(", "\\)", "|", "\\|", "[", "]", "-", "^", "$", "{", "}", "\\{", "\\}", "1", ",",
        "+", "?", "[:alpha:]", "[.a.]", "[=a=]", "*",
    };
    int flags = below(2) ? REG_EXTENDED : 0;
    *pattern = '\0';
    for (unsigned length = 1 + below(6); length > 0; length--)
        strcat(pattern, PICK(tokens));
    /* glibc refuses a repetition of a repetition in a basic expression. */
    if (!flags && (strstr(pattern, "**") || strstr(pattern, "*\\{") || strstr(pattern, "\\}*")))
        return;
    regex_t regex;
    char line[sizeof pattern + 50];
    bool is_valid = regcomp(&regex, pattern, flags) == 0;
    sprintf(line, "/%s/%d has %d groups", pattern, flags, is_valid ? (int)regex.re_nsub : -1);
    note(line);
    if (is_valid)
        regfree(&regex);
}

int main(void) {
    for (int i = 0; i < 3000 * ROUNDS; i++)
        try_syntax();
    report("syntax");
    for (int i = 0; i < 1000 * ROUNDS; i++)
        try_matching();
    report("bytes");
    is_utf8 = setlocale(LC_CTYPE, "C.UTF-8");
    for (int i = 0; i < 1000 * ROUNDS; i++)
        try_matching();
    report("UTF-8");
}
