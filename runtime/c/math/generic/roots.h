/* cbrt and hypot. */
#pragma once

real NAME(cbrt)(real x) {
    if (is_zero_or_not_finite(x))
        return x + x;
    struct parts parts = take_apart(x);
    int rest = (parts.exponent % 3 + 3) % 3;
    real cube = compose(rest, parts.digits << 1);
    real guess = cbrt_guess(significand_of(parts)) * cbrt_table[rest];
    /* Each of Halley's steps triples the 12 good bits; Newton's, with an exact residual, doubles them. */
    for (int good = 12; 2 * good < PRECISION; good *= 3) {
        real reached = guess * guess * guess;
        guess += guess * (cube - reached) / (2 * reached + cube);
    }
    struct pair square = exact_product(guess, guess), exact = multiply(square, widen(guess));
    guess += (cube - exact.high - exact.low) / (3 * square.high);
    return with_sign(guess * power_of_two((parts.exponent - rest) / 3), x);
}

real NAME(hypot)(real x, real y) {
    if (isinf(x) || isinf(y))
        return INFINITY;
    if (isunordered(x, y) || x == 0 || y == 0)
        return absolute(x) + absolute(y);
    bool swap = absolute(x) < absolute(y);
    struct parts large = take_apart(swap ? y : x), small = take_apart(swap ? x : y);
    if (small.exponent - large.exponent < NEGLIGIBLE_SQUARE)
        return absolute(swap ? y : x);
    real a = significand_of(large), b = compose(small.exponent - large.exponent, small.digits << 1);
    return NAME(scalbn)(rounded(root(add(exact_product(a, a), exact_product(b, b)))), large.exponent);
}
