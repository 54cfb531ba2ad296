/* Prints an expression beside its value, so that two compilers' outputs can be compared line by line. */
#include <stdio.h>

#define SHOW(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define SHOW_FLOAT(...) printf("%s = %La\n", #__VA_ARGS__, (long double)(__VA_ARGS__))
#define SHOW_TEXT(...) printf("%s = %s\n", #__VA_ARGS__, __VA_ARGS__)
#define SHOW_TYPE(...) printf("%s is %s\n", #__VA_ARGS__, TYPE_NAME((__VA_ARGS__)))
#define SHOW_BYTES(object) show_bytes(#object, &(object), sizeof(object))

#define TYPE_NAME(value) \
    _Generic(value, _Bool: "bool", char: "char", signed char: "signed char", unsigned char: "unsigned char", \
             short: "short", unsigned short: "unsigned short", int: "int", unsigned: "unsigned", long: "long", \
             unsigned long: "unsigned long", long long: "long long", unsigned long long: "unsigned long long", \
             float: "float", double: "double", long double: "long double", void *: "void *", \
             const void *: "const void *", char *: "char *", const char *: "const char *", int *: "int *", \
             const int *: "const int *", default: "something else")

/* The same value, which no compiler may assume. */
#define HIDE(value) (*(volatile __typeof__(value) *)&(__typeof__(value)){value})
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static inline void show_bytes(const char *name, const void *object, size_t size) {
    printf("%s =", name);
    for (size_t i = 0; i < size; i++)
        printf(" %02x", ((const unsigned char *)object)[i]);
    putchar('\n');
}
