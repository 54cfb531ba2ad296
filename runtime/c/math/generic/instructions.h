/* What is an instruction, for the formats that every processor computes in. */
#pragma once

/* sqrt without errno. */
INLINE real square_root(real x) {
    return NAME(__builtin_sqrt)(x);
}

real NAME(fabs)(real x) {
    return NAME(__builtin_fabs)(x);
}

real NAME(copysign)(real x, real sign) {
    return NAME(__builtin_copysign)(x, sign);
}

real NAME(trunc)(real x) {
    return NAME(__builtin_trunc)(x);
}

real NAME(floor)(real x) {
    return NAME(__builtin_floor)(x);
}

real NAME(ceil)(real x) {
    return NAME(__builtin_ceil)(x);
}
