/* Complex products and quotients of floats. */
#define real float
#define wider double
#define MULTIPLY __mulsc3
#define DIVIDE __divsc3

#include "support/complex/generic.h"
