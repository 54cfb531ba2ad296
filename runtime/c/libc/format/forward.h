/* The body of a variadic function that hands its arguments, as `arguments`, to a call that returns int. */
#pragma once
#include <stdarg.h>

#define RETURN_WITH_ARGUMENTS(last, call) \
    va_list arguments;                    \
    va_start(arguments, last);            \
    int result = call;                    \
    va_end(arguments);                    \
    return result
