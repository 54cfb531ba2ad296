/* The double functions, and the float functions that are built on their tables. */
#include "math/common.h"

typedef double real;
typedef uint64_t real_bits;
typedef uint64_t real_digits;
#define NAME(name) name
enum { PRECISION = 53, MAX_EXPONENT = 1023 };

int signgam;

#include "math/generic/interchange.h"
#include "math/generic/instructions.h"
#include "math/generic/pair.h"
#include "math/tables/double.h"
#include "math/tables/double_erf.h"
#include "math/tables/double_gamma.h"
#include "math/generic/all.h"
#include "math/single.h"
