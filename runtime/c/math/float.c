/* The float functions whose results are exact. The others compute in double: see single.h. */
#include "math/common.h"

typedef float real;
typedef uint32_t real_bits;
typedef uint64_t real_digits;
#define NAME(name) name##f
enum { PRECISION = 24, MAX_EXPONENT = 127 };

#include "math/generic/interchange.h"
#include "math/generic/instructions.h"
#include "math/generic/exact.h"
#include "math/generic/remainder.h"
#include "math/generic/fused.h"
