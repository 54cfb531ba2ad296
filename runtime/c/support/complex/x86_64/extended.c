/* Complex products and quotients of the x87's format. */
#define real long double
#define LIMIT(name) __LDBL_##name##__
#define MULTIPLY __mulxc3
#define DIVIDE __divxc3

#include "support/complex/generic.h"
