/* What long double does in software where the other types have instructions.h. */
#pragma once

real fabsl(real x) {
    return signbit(x) ? -x : x;
}

real truncl(real x) {
    int exponent = exponent_field(x);
    if (exponent >= PRECISION - 1)
        return x;
    return copysignl(exponent < 0 ? 0 : compose(exponent, fraction_field(x) & ~(ALL_DIGITS >> exponent)), x);
}

real floorl(real x) {
    real whole = truncl(x);
    return isgreater(whole, x) ? whole - 1 : whole;
}

real ceill(real x) {
    return -floorl(-x);
}
