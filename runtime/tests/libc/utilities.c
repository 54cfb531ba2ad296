/* Integer parsing, sorting, random numbers, character classes, the environment and paths. */
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "seeded.h"

static void integers(void) {
    static const char *const numbers[] = {
        "", "+", " -17x", "0x", "0xg", "0X1f", "089", "zz", "9223372036854775807", "9223372036854775808",
        "-9223372036854775808", "-9223372036854775809", "18446744073709551615", "18446744073709551616", "-1",
        "-18446744073709551616", "100000000000000000000000000000",
    };
    static const int bases[] = {0, 2, 10, 16, 36};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        for (size_t j = 0; j < COUNT(bases); j++) {
            char *end;
            errno = 0;
            long value = strtol(numbers[i], &end, bases[j]);
            int error = errno;
            errno = 0;
            uintmax_t natural = strtoumax(numbers[i], NULL, bases[j]);
            printf("%ld/%d/%ju/%d+%d ", value, error, natural, errno, (int)(end - numbers[i]));
        }
        putchar('\n');
    }
    printf("%d %d %lld %ld %jd\n", atoi(" 42x"), div(-7, 2).rem, lldiv(7, -2).quot, labs(-3), imaxabs(4));
}

static long comparisons;

static int by_first_byte(const void *left, const void *right) {
    comparisons++;
    return *(const unsigned char *)left - *(const unsigned char *)right;
}

static int in_direction(const void *left, const void *right, void *direction) {
    return *(int *)direction * by_first_byte(left, right);
}

static void sorting(void) {
    static const size_t sizes[] = {1, 3, 4, 8, 40};
    static char array[3000 * 40 + 1];
    for (int i = 0; i < 100; i++) {
        size_t size = PICK(sizes), count = below(2) ? below(10) : below(3000);
        for (size_t at = 0; at < size * count; at++)
            array[at] = 'a' + below(26);
        array[size * count] = '\0';
        qsort_r(array, count, size, in_direction, &(int){-1}), note(array);
        qsort(array, count, size, by_first_byte), note(array);
        note(bsearch("m", array, count, size, by_first_byte) ? "found" : "missing");
    }
    report("sorted");
}

static void sorting_without_memory(void) {
    enum { SIZE = 1024, LOG_COUNT = 12, ELEMENTS = 1 << LOG_COUNT };
    static char array[ELEMENTS][SIZE];
    for (int i = 0; i < ELEMENTS; i++)
        array[i][0] = array[i][SIZE - 1] = below(100);
    struct rlimit before;
    getrlimit(RLIMIT_AS, &before);
    setrlimit(RLIMIT_AS, &(struct rlimit){0, before.rlim_max});
    comparisons = 0;
    qsort(array, ELEMENTS, SIZE, by_first_byte);
    setrlimit(RLIMIT_AS, &before);
    int misplaced = 0;
    for (int i = 1; i < ELEMENTS; i++)
        misplaced += array[i - 1][0] > array[i][0] || array[i][0] != array[i][SIZE - 1];
    printf("%d misplaced, quickly: %d\n", misplaced, comparisons < 2 * ELEMENTS * LOG_COUNT);
}

static void random_numbers(void) {
    static const unsigned seeds[] = {0, 42, 0xfffffff0};
    printf("%d\n", rand());
    for (size_t i = 0; i < COUNT(seeds); i++) {
        unsigned state = seeds[i];
        srand(state), srand48(state);
        for (int j = 0; j < 100; j++)
            rand(), rand_r(&state), lrand48();
        printf("%ld %d %a\n", random(), rand_r(&state), drand48());
        printf("%ld\n", mrand48());
    }
}

static void classes(void) {
    static int (*const tests[])(int) = {
        isalnum, isalpha, isblank, iscntrl, isdigit, isgraph, islower, isprint, ispunct, isspace, isupper,
        isxdigit,
    };
    for (int c = EOF; c <= 255; c++) {
        int set = 0;
        for (size_t i = 0; i < COUNT(tests); i++)
            set = set * 2 + !!tests[i](c);
        printf("%x/%d/%d%c", set, tolower(c), toupper(c), c % 16 == 15 ? '\n' : ' ');
    }
}

static void environment(void) {
    static char entry[] = "PUT=one";
    char name[16];
    for (int i = 0; i < 300; i++)
        sprintf(name, "NAME%d", i), setenv(name, name + 4, 1);
    setenv("NAME1", "kept", 0), setenv("NAME2", "changed", 1), unsetenv("NAME3");
    putenv(entry), entry[4] = 'O';
    printf("%s %s %d %s %s %d\n", getenv("NAME1"), getenv("NAME2"), !getenv("NAME3"), getenv("NAME299"),
           getenv("PUT"), setenv("A=B", "", 1));
    fflush(stdout), system("echo $NAME2");
    clearenv(), setenv("ONLY", "", 0);
    printf("%d [%s]\n", !getenv("PUT"), getenv("ONLY"));
}

static void paths(void) {
    static const char *const samples[] = {"", "/", "///", "a", "a/", "/a", "/a//b//", "a/b/c", ".."};
    for (size_t i = 0; i < COUNT(samples); i++) {
        char first[16], second[16];
        printf("[%s] [%s]\n", dirname(strcpy(first, samples[i])), basename(strcpy(second, samples[i])));
    }
}

int main(void) {
    integers();
    sorting();
    sorting_without_memory();
    random_numbers();
    classes();
    environment();
    paths();
}
