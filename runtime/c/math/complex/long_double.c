/* The complex long double functions. */
#define real long double
#define NAME(name) name##l
#define LIMIT(name) LDBL_##name

#include "math/complex/generic.h"
