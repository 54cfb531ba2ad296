/* The shell's $((...)), for wordexp. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* How deep expansions, and the parts of an expression, may lie within each other. */
enum { MOST_NESTING = 100 };

/* The length of the variable's name that the text starts with, if it does. */
size_t __name_length(const char *text);

/* False if the expression is wrong or divides by zero. */
bool __evaluate_arithmetic(const char *expression, long *value);
