/* What gcc and clang take for a constant, though ISO C does not. */
#include "../language/show.h"

static const struct { const char *text; int skip; int negative : 5; unsigned small : 3; } table = {"letters", 2, -7, 5};
static const char *rest = table.text + table.skip;
static int fields[] = {table.negative, table.small - 6 < 0};
static int orders[] = {(void *)&rest == fields, __builtin_strcmp("ab", "abc") < 0, __builtin_strncmp("abd", "abc", 2), __builtin_memcmp("b", "a", 2) > 0};
static const char *found[] = {__builtin_strchr("hello", 'l'), __builtin_strchr("hello", 0), __builtin_strchr("hello", 'z')};
static const double roots[] = {__builtin_sqrt(2), __builtin_sqrt(1e-320), __builtin_sqrt(3e300), __builtin_sqrtf(0.1f),
                               __builtin_floor(-2.5), __builtin_ceil(-0.5), __builtin_truncf(7.9f)};

int main(int count, char **arguments) {
    const int one = 1;
    static int two = one + one;
    switch (count) {
    case one: SHOW(two);
    }
    SHOW_TEXT(rest), SHOW_BYTES(fields), SHOW_BYTES(orders), SHOW_BYTES(roots);
    SHOW_TEXT(found[0]), SHOW_TEXT(found[1]), SHOW(found[2] == NULL);
}
