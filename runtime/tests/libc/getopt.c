/* getopt and its long forms on seeded command lines: results, optind, and the order left in argv. */
#include <getopt.h>
#include <stdlib.h>

#include "seeded.h"

int main(void) {
    static char *const vocabulary[] = {
        "-a", "-ab", "-b", "-bvalue", "-c", "-cx", "-z", "-az", "-", "--", "file", "other", "--all", "--al",
        "--alpha=1", "--alp", "--all=1", "--color", "--color=red", "--flag", "--nothing", "-flag", "-col",
    };
    static const char *const letters[] = {"ab:c::", ":ab:c::", "+ab:c::", "-:ab:c::"};
    static int flag;
    static const struct option options[] = {
        {"all", no_argument, NULL, 'a'},         {"alpha", required_argument, NULL, 'A'},
        {"color", optional_argument, NULL, 'C'}, {"flag", no_argument, &flag, 9},
        {NULL, 0, NULL, 0},
    };
    unsetenv("POSIXLY_CORRECT");
    opterr = 0;
    for (int i = 0; i < 5000 * ROUNDS; i++) {
        char *words[9] = {"program"}, line[100];
        int count = 1 + below(8), form = below(3), result;
        for (int at = 1; at < count; at++)
            words[at] = PICK(vocabulary);
        const char *chosen = PICK(letters);
        optind = flag = 0;
        do {
            int index = -1;
            result = form == 0   ? getopt(count, words, chosen)
                     : form == 1 ? getopt_long(count, words, chosen, options, &index)
                                 : getopt_long_only(count, words, chosen, options, &index);
            sprintf(line, "%d %d %s %d %d %d", result, optind, optarg ? optarg : "none",
                    result == '?' || result == ':' ? optopt : 0, index, flag);
            note(line);
        } while (result != -1);
        for (int at = 0; at < count; at++)
            note(words[at]);
    }
    report("options");
}
