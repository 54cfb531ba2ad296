/* The vector string functions at many lengths and alignments, against both ends of a guarded area, with and
   without AVX2. Each function's results are folded into a digest. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, AREA = 3 * PAGE, ROUNDS = 12000 };

#define FUNCTIONS(X) \
    X(strlen) X(strnlen) X(memchr) X(memrchr) X(strchr) X(strchrnul) X(strrchr) X(strspn) X(strcspn) \
    X(strpbrk) X(memcmp) X(strcmp) X(strncmp) X(strcasecmp) X(strncasecmp) X(strstr) X(memmem) \
    X(strcasestr) X(memmove) X(memcpy) X(memset) X(stpcpy) X(strncpy) X(memccpy)
#define FIELD(name) uint64_t name;
static struct { FUNCTIONS(FIELD) } digest;
#define NOTE(name, value) (digest.name = (digest.name + (uint64_t)(value)) * 0x9e3779b97f4a7c15 + 1)
#define NOTE_PLACE(name, text, ...) NOTE(name, offset(name(text, __VA_ARGS__), text))
#define NOTE_ORDER(name, ...) NOTE(name, sign(name(__VA_ARGS__)))

static uint64_t seed = 1;

static size_t below(size_t limit) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return (seed >> 33) % limit;
}

static long offset(const void *found, const char *text) {
    return found ? (const char *)found - text : -1;
}

static int sign(int order) {
    return (order > 0) - (order < 0);
}

static char *guarded_area(void) {
    char *mapping = mmap(NULL, AREA + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(mapping + PAGE, AREA, PROT_READ | PROT_WRITE);
    return mapping + PAGE;
}

static size_t some_length(void) {
    return below(below(40) ? (below(2) ? 70 : 400) : 2 * PAGE + 100);
}

/* Room for `size` bytes: at either guard, or near an inner page end, or anywhere. */
static char *some_place(char *area, size_t size) {
    size_t last = AREA - size, choices[] = {0, last, PAGE - below(100), below(last + 1)};
    size_t at = choices[below(4)];
    return area + (at < last ? at : last);
}

static char *some_text(char *area, size_t length, const char *letters, size_t letter_count) {
    char *text = some_place(area, length + 1);
    for (size_t i = 0; i < length; i++)
        text[i] = letters[below(letter_count)];
    text[length] = '\0';
    return text;
}

static uint64_t hash_around(const char *area, const char *bytes, size_t size) {
    size_t start = bytes - area, end = start + size + 70;
    uint64_t hash = 0;
    for (size_t i = start > 70 ? start - 70 : 0; i < end && i < AREA; i++)
        hash = hash * 31 + (unsigned char)area[i];
    return hash;
}

static void try_finding(char *area, char *other) {
    size_t length = some_length();
    char *text = some_text(area, length, "abc\xe9", 4);
    for (size_t count = below(3); length && count; count--)
        text[below(length)] = '\xf0';
    int byte = below(8) ? 0xf0 + 256 * (int)below(2) : 0;
    size_t size = below(length + 2);
    NOTE(strlen, strlen(text));
    NOTE(strnlen, strnlen(text, below(2) ? size : SIZE_MAX));
    NOTE_PLACE(memchr, text, byte, size);
    NOTE_PLACE(memrchr, text, byte, size);
    NOTE_PLACE(strchr, text, byte);
    NOTE_PLACE(strchrnul, text, byte);
    NOTE_PLACE(strrchr, text, byte);
    NOTE(strspn, strspn(text, some_text(other, below(24), "abc\xe9", 4)));
    NOTE(strcspn, strcspn(text, some_text(other, below(24), "xyz\xf0", 4)));
    NOTE_PLACE(strpbrk, text, some_text(other, below(4), "xa\xf0", 3));
}

static void try_comparing(char *area, char *other) {
    static const char letters[] = "aAzZ@[`{\xc1\xe1";
    size_t length = some_length(), size = below(length + 2);
    char *a = some_text(area, length, letters, 10), *b = strcpy(some_place(other, length + 1), a);
    for (size_t count = below(3); length && count; count--) {
        size_t at = below(length);
        b[at] = below(2) ? b[at] ^ 0x20 : letters[below(sizeof letters)];
    }
    NOTE_ORDER(memcmp, a, b, size);
    NOTE_ORDER(memcmp, a, b, length + 1);
    NOTE_ORDER(strcmp, a, b);
    NOTE_ORDER(strcmp, b, a);
    NOTE_ORDER(strncmp, a, b, size);
    NOTE_ORDER(strcasecmp, a, b);
    NOTE_ORDER(strncasecmp, a, b, size);
}

/* Nearly periodic texts make many false candidates, which is what reaches the two-way search. */
static void try_substrings(char *area, char *other) {
    size_t length = below(2) ? some_length() : below(1500), period = 1 + below(5);
    char *text = some_text(area, length, "ab", 2);
    for (size_t i = period; i < length; i++)
        if (below(150))
            text[i] = text[i - period];
    size_t size = below(below(2) ? 8 : 200) % (length + 1), start = below(length - size + 1);
    char *needle = memcpy(some_place(other, size + 1), text + start, size);
    needle[size] = '\0';
    if (size && below(2))
        needle[below(size)] ^= 'a' ^ 'b';
    NOTE_PLACE(strstr, text, needle);
    NOTE_PLACE(memmem, text, length, needle, size);
    if (size)
        needle[0] ^= 0x20;
    NOTE_PLACE(strcasestr, text, needle);
}

/* With many letters candidates are rare, and the scans run far. The needle may be longer than a page or than
   the text, or be cut off by the text's end, and for memmem both may hold zeros. */
static void try_rare_substrings(char *area, char *other) {
    static const char letters[] = "abcdefg\xe9";
    size_t length = some_length(), size = below(2) ? below(10) : some_length();
    char *text = some_text(area, length, letters, 8), *needle = some_text(other, size, letters, 8);
    size_t start = below(2) ? below(length + 1) : length - below(size + 2) % (length + 1);
    if (below(3))
        memcpy(text + start, needle, size < length - start ? size : length - start);
    NOTE_PLACE(strstr, text, needle);
    NOTE_PLACE(memmem, text, below(length + 2), needle, size);
    if (length)
        text[below(length)] = '\0';
    NOTE_PLACE(strstr, text, needle);
    NOTE_PLACE(memmem, text, length + 1, needle, size + below(2));
}

/* Every place is a candidate that fails late. Comparing at each would take hours. */
static void try_worst_substring(void) {
    enum { LENGTH = 1 << 23, SIZE = LENGTH / 2 };
    char *text = memset(calloc(LENGTH + 1, 1), 'a', LENGTH), *needle = memset(calloc(SIZE + 1, 1), 'a', SIZE);
    text[LENGTH - 9] = needle[SIZE - 2] = 'b';
    NOTE_PLACE(strstr, text, needle);
    NOTE_PLACE(memmem, text, LENGTH, needle, SIZE);
}

static void try_copying(char *area, char *other) {
    size_t length = some_length(), size = below(length + 2);
    char *from = some_text(area, length, "abcdefghijklmnop", 16), *to = some_place(other, length + 1);
    NOTE(stpcpy, stpcpy(to, from) - to);
    NOTE(stpcpy, hash_around(other, to, length));
    NOTE(memset, hash_around(other, memset(to, (int)below(1000), size), size));
    NOTE(memcpy, hash_around(other, memcpy(to, from, size), size));
    NOTE(strncpy, hash_around(other, strncpy(to, from + below(length + 1), size), size));
    NOTE_PLACE(memccpy, to, from, 'p', size);
    long at = from - area + (long)below(301) - 150;
    if (at >= 0 && at + size <= AREA)
        NOTE(memmove, hash_around(area, memmove(area + at, from, size), size));
}

static void try_all(char *area, char *other) {
    for (int round = 0; round < ROUNDS; round++) {
        try_finding(area, other);
        try_comparing(area, other);
        try_copying(area, other);
        if (round % 4 == 0)
            try_substrings(area, other);
        if (round % 2 == 0)
            try_rare_substrings(area, other);
    }
#define PRINT(name) printf(#name " %016llx\n", (unsigned long long)digest.name);
    FUNCTIONS(PRINT)
}

int main(void) {
    char *area = guarded_area(), *other = guarded_area();
    try_worst_substring();
    try_all(area, other);
#if defined __x86_64__ && !defined __GLIBC__
    extern char __has_wide_vectors;
    __has_wide_vectors = 0; /* as on a processor without AVX2 */
#endif
    try_all(area, other);
}
