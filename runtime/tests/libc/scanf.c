/* scanf: conversions, sets, widths, failures, and what is left unread. */
#include <inttypes.h>
#include <stdlib.h>

#include "seeded.h"

static void integers(void) {
    static const char *const inputs[] = {
        "", "  ", "x", "-", "0", "-12 34", "+0x1fg", "0779", "99999999999999999999", "12,34", "%5", " 1 2 3",
    };
    static const char *const formats[] = {
        "%ld%n", "%li%n", "%lx%n", "%lo%n", "%lu%n", "%2ld%n", "%*d %ld%n", "%ld,%n", "%%%ld%n", "x%ld%n",
        "%'ld%n", "%I*d%'I3ld%n", "%1%%ld%n",
    };
    for (size_t i = 0; i < COUNT(inputs); i++) {
        printf("[%s]", inputs[i]);
        for (size_t j = 0; j < COUNT(formats); j++) {
            long value = -7;
            int used = -1, result = sscanf(inputs[i], formats[j], &value, &used);
            printf(" %d:%ld:%d", result, value, used);
        }
        putchar('\n');
    }
    int8_t tiny[2] = {0, 0};
    int16_t small;
    uint64_t large;
    void *pointers[2];
    sscanf("-3 4 ff 0x10 (nil)", "%" SCNd8 "%" SCNd16 "%" SCNx64 "%p%p", tiny, &small, &large, pointers,
           pointers + 1);
    printf("%d %d %d %" PRIu64 " %p %p\n", tiny[0], tiny[1], small, large, pointers[0], pointers[1]);
    int first, second;
    sscanf("1 2", "%2$d %1$d", &first, &second);
    printf("%d %d\n", first, second);
}

static void floats(void) {
    static const char *const inputs[] = {
        "1.5", "-.5e1x", "1e", "100ergs", ".", "0x1.8p1", "inf", "-INFINITY", "nan", "nax", "1e400", "12345678",
    };
    for (size_t i = 0; i < COUNT(inputs); i++) {
        float single = 0;
        double value = 0;
        long double extended = 0;
        int used = -1, result = sscanf(inputs[i], "%lf%n", &value, &used);
        sscanf(inputs[i], "%3f", &single);
        sscanf(inputs[i], "%Lg", &extended);
        printf("[%s] %d %d %g %g %Lg\n", inputs[i], result, used, value, single, extended);
    }
    char text[1000];
    double value = 0;
    sprintf(text, "%.900f", 1e-300);
    sscanf(text, "%lf", &value);
    printf("%a\n", value);
}

static void texts(void) {
    static const char *const formats[] = {
        "%s%s", "%2s%3c", "%[a-c]%[^\n]", "%[]a-]%s", "%[^]]]%s", "%c %c", "%*s%*[ ]%[a-z]%s", "%[0-9]%s",
    };
    for (size_t i = 0; i < COUNT(formats); i++) {
        char first[32] = "", second[32] = "";
        int result = sscanf("ab-c]d  ef9\ng", formats[i], first, second);
        printf("%s: %d [%s] [%s]\n", formats[i], result, first, second);
    }
    char long_word[600], *allocated = NULL;
    sprintf(long_word, "%0500d tail", 1);
    int result = sscanf(long_word, "%ms", &allocated);
    printf("%d %zu\n", result, strlen(allocated));
    free(allocated);
}

static void streams(void) {
    FILE *file = tmpfile();
    for (int i = 0; i < 5000; i++)
        fprintf(file, "%d %.3f word%d\n", i, i / 8.0, i);
    fputs("12abc", file);
    rewind(file);
    int number, result;
    double value, sum = 0;
    char word[16];
    while ((result = fscanf(file, "%d %lf %15s", &number, &value, word)) == 3)
        sum += number + value, note(word);
    printf("%d %f %c\n", result, sum, fgetc(file));
    result = fscanf(file, "%*s");
    printf("%d %d\n", result, fscanf(file, "%d", &number));
    report("words");
}

int main(void) {
    integers();
    floats();
    texts();
    streams();
}
