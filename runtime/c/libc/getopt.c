/* Command-line options, as GNU's getopt reads them: options may follow operands, which are moved behind
   them, unless the option string starts with '+' or POSIXLY_CORRECT is set. */
#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *optarg;
int optind = 1, opterr = 1, optopt = '?';

/* What '-' at the start of the option string makes getopt return for an operand. */
enum { OPERAND = 1, NOT_LONG = -2 };

static char *cluster; /* the unread rest of a word such as "-abc" */
/* The operands that have been passed over. The words from their end to optind are options. */
static int operands_start = 1, operands_end = 1;

struct request {
    int count;
    char **words;
    const char *letters;
    bool quiet;
    const struct option *options;
    int *index;
    bool single_dash; /* long options may start with one dash */
};

static void complain(const struct request *request, const char *before, const char *dashes, const char *name,
                     const char *after) {
    const char *parts[] = {request->words[0], ": ", before, "'", dashes, name, "'", after, "\n"};
    for (size_t i = 0; opterr && !request->quiet && i < sizeof parts / sizeof *parts; i++)
        fputs(parts[i], stderr);
}

static void reverse(char **words, int start, int end) {
    for (end--; start < end; start++, end--) {
        char *held = words[start];
        words[start] = words[end];
        words[end] = held;
    }
}

/* Moves the options read since the operands in front of them, so that the operands end at optind. */
static void gather_operands(char **words) {
    if (operands_start < operands_end && operands_end < optind) {
        reverse(words, operands_start, operands_end);
        reverse(words, operands_end, optind);
        reverse(words, operands_start, optind);
    }
    operands_start += optind - operands_end;
    operands_end = optind;
}

static bool is_operand(const char *word) {
    return word[0] != '-' || word[1] == '\0';
}

/* Moves optind to the next word to read. If there is none, it is left at the first operand. */
static bool find_word(const struct request *request, bool permute) {
    if (operands_end > optind)
        operands_start = operands_end = optind;
    gather_operands(request->words);
    while (permute && optind < request->count && is_operand(request->words[optind]))
        operands_end = ++optind;
    if (optind < request->count) {
        if (strcmp(request->words[optind], "--") != 0)
            return true;
        optind++;
        gather_operands(request->words);
    }
    optind = operands_end = operands_start;
    return false;
}

static const char *find_letter(const struct request *request, char letter) {
    return letter == ':' ? NULL : strchr(request->letters, letter);
}

static int missing_argument(const struct request *request) {
    return request->quiet ? ':' : '?';
}

static int read_short(const struct request *request) {
    char name[] = {*cluster++, '\0'};
    const char *known = find_letter(request, name[0]);
    bool takes_argument = known && known[1] == ':';
    if (takes_argument && *cluster)
        optarg = cluster;
    if (takes_argument || !*cluster)
        cluster = NULL, optind++;
    if (!known) {
        optopt = name[0];
        complain(request, "invalid option -- ", "", name, "");
        return '?';
    }
    if (takes_argument && !optarg && known[2] != ':') {
        if (optind >= request->count) {
            optopt = name[0];
            complain(request, "option requires an argument -- ", "", name, "");
            return missing_argument(request);
        }
        optarg = request->words[optind++];
    }
    return name[0];
}

/* An abbreviation is ambiguous only between options that do different things. */
static const struct option *find_long(const struct request *request, const char *name, bool *ambiguous) {
    size_t length = strcspn(name, "=");
    const struct option *found = NULL;
    for (const struct option *option = request->options; option->name; option++) {
        if (strncmp(option->name, name, length) != 0)
            continue;
        if (option->name[length] == '\0') {
            *ambiguous = false;
            return option;
        }
        if (!found)
            found = option;
        else if (request->single_dash || option->has_arg != found->has_arg || option->flag != found->flag ||
                 option->val != found->val)
            *ambiguous = true;
    }
    return found;
}

static int read_long(const struct request *request, char *word) {
    bool two_dashes = word[1] == '-', ambiguous = false;
    const char *dashes = two_dashes ? "--" : "-";
    char *name = word + 1 + two_dashes, *equals = strchr(name, '=');
    bool could_be_short = !two_dashes && find_letter(request, *name);
    if (!two_dashes && (!request->single_dash || (could_be_short && !name[1])))
        return NOT_LONG;
    const struct option *option = find_long(request, name, &ambiguous);
    if (!option && could_be_short)
        return NOT_LONG;
    optind++;
    if (!option || ambiguous) {
        optopt = 0;
        complain(request, option ? "ambiguous option " : "unrecognized option ", "", word, "");
        return '?';
    }
    if (equals && option->has_arg == no_argument) {
        optopt = option->val;
        complain(request, "option ", dashes, option->name, " doesn't allow an argument");
        return '?';
    }
    if (equals) {
        optarg = equals + 1;
    } else if (option->has_arg == required_argument) {
        if (optind >= request->count) {
            optopt = option->val;
            complain(request, "option ", dashes, option->name, " requires an argument");
            return missing_argument(request);
        }
        optarg = request->words[optind++];
    }
    if (request->index)
        *request->index = option - request->options;
    if (option->flag)
        *option->flag = option->val;
    return option->flag ? 0 : option->val;
}

static int read_option(struct request *request) {
    char ordering = *request->letters == '+' || *request->letters == '-' ? *request->letters++ : '\0';
    request->quiet = *request->letters == ':';
    optarg = NULL;
    if (optind == 0) {
        optind = operands_start = operands_end = 1;
        cluster = NULL;
    }
    if (cluster)
        return read_short(request);
    if (!find_word(request, !ordering && !getenv("POSIXLY_CORRECT")))
        return -1;
    char *word = request->words[optind];
    if (is_operand(word)) {
        if (ordering != '-')
            return -1;
        optarg = request->words[optind++];
        return OPERAND;
    }
    int result = request->options ? read_long(request, word) : NOT_LONG;
    if (result != NOT_LONG)
        return result;
    cluster = word + 1;
    return read_short(request);
}

int getopt(int count, char *const words[], const char *letters) {
    return getopt_long(count, words, letters, NULL, NULL);
}

int getopt_long(int count, char *const words[], const char *letters, const struct option *options,
                int *index) {
    return read_option(&(struct request){count, (char **)words, letters, false, options, index, false});
}

int getopt_long_only(int count, char *const words[], const char *letters, const struct option *options,
                     int *index) {
    return read_option(&(struct request){count, (char **)words, letters, false, options, index, true});
}

int getsubopt(char **options, char *const *names, char **value) {
    char *option = *options;
    if (!*option)
        return -1;
    size_t length = strcspn(option, ",=");
    *options += strcspn(option, ",");
    if (**options)
        *(*options)++ = '\0';
    for (int i = 0; names[i]; i++) {
        if (strncmp(option, names[i], length) == 0 && !names[i][length]) {
            *value = option[length] ? option + length + 1 : NULL;
            return i;
        }
    }
    *value = option;
    return -1;
}
