/* Every function, for a format that has tables. Each file uses those before it. */
#pragma once
#include "math/generic/exact.h"
#include "math/generic/remainder.h"
#include "math/generic/fused.h"
#include "math/generic/roots.h"
#include "math/generic/exponential.h"
#include "math/generic/logarithm.h"
#include "math/generic/power.h"
#include "math/generic/hyperbolic.h"
#include "math/generic/circular.h"
#include "math/generic/arcs.h"
#include "math/generic/erf.h"
#include "math/generic/gamma.h"
