/* Complex products and quotients of doubles. */
#define real double
#define LIMIT(name) __DBL_##name##__
#define MULTIPLY __muldc3
#define DIVIDE __divdc3

#include "support/complex/generic.h"
