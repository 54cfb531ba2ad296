/* Checks the parts of C23 that are accepted in every dialect. The results follow from the standard's text. */
#include <stdio.h>

enum narrow : unsigned char { FIRST = 254, LAST };
enum wide : long long;
enum wide : long long { FAR = -5 };
constexpr int limit = 0b1010;
static_assert(sizeof(enum narrow) == 1);
static_assert(limit == 10, "binary");

[[nodiscard, gnu::noinline]] static int unnamed(int, [[maybe_unused]] int used) { return used; }

int main(void) {
    bool yes = true, no = {};
    typeof(nullptr) nothing = nullptr;
    const typeof(yes) fixed = 2;
    typeof_unqual(fixed) copy = fixed;
    int *pointer = nothing, sized[limit] = {}, length = 3, varying[length] = {};
    alignas(8) enum narrow last = LAST;
    copy = false;
    switch (unnamed(0, 10)) {
    case limit:
        [[fallthrough]];
    default:
        int declared_after_label = 1;
        printf("%d %d %d %d\n", yes, no, copy, declared_after_label);
    end:
    }
    printf("%d %zu %zu %zu %d\n", pointer == nullptr, sizeof sized, sizeof FAR, sizeof true, varying[2] + sized[9]);
    printf("%d %d %zu\n", last, _Generic(FIRST, unsigned char: 1, default: 0), alignof(enum wide));
}
