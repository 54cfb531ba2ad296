/* What __builtin_object_size says, and what a function makes of the variable arguments that it passes on. */
#include <stdio.h>
#include <stdlib.h>

#define INLINE static inline __attribute__((always_inline))
#define SHOW(pointer) \
    printf("%s: %ld %ld %ld %ld\n", #pointer, (long)__builtin_object_size(pointer, 0), (long)__builtin_object_size(pointer, 1), \
           (long)__builtin_object_size(pointer, 2), (long)room(pointer))
#define SHOW_DYNAMIC(pointer) printf("%s: %ld\n", #pointer, (long)__builtin_dynamic_object_size(pointer, 0))

struct person { char name[10]; int age; char notes[4]; };
struct pair { double x; long y; };
static struct person people[3];
char text[50];

INLINE size_t room(const void *pointer) {
    return __builtin_object_size(pointer, 1);
}

__attribute__((alloc_size(2, 3), noinline)) void *allocate(int unused, size_t count, size_t size) {
    return calloc(count, size);
}

INLINE int say(const char *format, ...) {
    printf("%d arguments: ", __builtin_va_arg_pack_len());
    return printf(format, __builtin_va_arg_pack());
}

__attribute__((noinline)) void unknown(struct person *person, int count) {
    char local[20], other[30], variable[count];
    struct person own;
    char *allocated = malloc(24), *several = allocate(0, 3, 7), *counted = malloc(count), *either = count ? local : other;
    SHOW(person);
    SHOW(person->name);
    SHOW(person->notes);
    SHOW(own.name);
    SHOW(&own.name[3]);
    SHOW(local + 5);
    SHOW(people[1].name);
    SHOW(text + 49);
    SHOW(allocated + 4);
    SHOW(several);
    SHOW(either);
    SHOW("literal");
    SHOW_DYNAMIC(variable);
    SHOW_DYNAMIC(counted + 1);
    SHOW_DYNAMIC(local + count);
    printf("%d\n", __builtin_object_size(local + count++, 0) == (size_t)-1 ? count : -1);
}

int main(int argc, char **argv) {
    unknown(argc > 5 ? 0 : (struct person *)argv, argc + 8);
    say("none\n");
    say("%d %s %g %Lg %c\n", 1, "two", 3.0f, 4.0L, 'x');
    say("%d %d %d %d %d %d %d %lld\n", 1, 2, 3, 4, 5, 6, (short)7, 8LL);
}
