/* The complex double functions. */
#define real double
#define NAME(name) name
#define LIMIT(name) DBL_##name

#include "math/complex/generic.h"
