/* Complex products and quotients of binary128. */
#define real _Float128
#define LIMIT(name) __FLT128_##name##__
#define MULTIPLY __multc3
#define DIVIDE __divtc3

#include "support/complex/generic.h"
