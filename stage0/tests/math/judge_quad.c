/* Checks that the long double approximations which sample.c wrote are within 1 ulp, for a target where that
 * type is binary128. Built for the host, with the MPFR library that gcc itself needs. Prints the worst
 * errors. */
#include "calls.h"

#include <stdbool.h>

enum { PRECISION = 113, MIN_EXPONENT = -16381, WORKING_PRECISION = 192, NEAREST = 0 };

/* `struct call` as the target lays it out. */
struct quad_call {
    _Float128 x, y, z, result;
    int function, format, rounding, integer, error, flags;
};

/* MPFR's header need not be installed. */
typedef struct {
    long precision;
    int sign;
    long exponent; /* of a fraction from 1/2 to 1 */
    void *limbs;
} number[1];

void mpfr_init2(number, long);
int mpfr_set_float128(number, _Float128, int), mpfr_sub(number, number, number, int);
int mpfr_mul_2si(number, number, long, int), mpfr_lgamma(number, int *, number, int);
_Float128 mpfr_get_float128(number, int);

#define mpfr_tgamma mpfr_gamma
#define PARAMETERS_1 (number, number, int)
#define PARAMETERS_2 (number, number, number, int)
#define ARGUMENTS_1 (truth, x, NEAREST)
#define ARGUMENTS_2 (truth, x, y, NEAREST)
#define AS_DECLARATION(name, arity, call, low, high) int mpfr_##name PARAMETERS_##arity;
#define AS_MPFR_CASE(name, arity, call, low, high)                                                           \
    case CALL_##name:                                                                                        \
        return mpfr_##name ARGUMENTS_##arity;

static int log_of_size_of_gamma(number truth, number x, int rounding) {
    int sign;
    return mpfr_lgamma(truth, &sign, x, rounding);
}
#define mpfr_lgamma log_of_size_of_gamma
APPROXIMATE(AS_DECLARATION, )

static number x, y, truth, difference;

static int compute_truth(int function) {
    switch (function) { APPROXIMATE(AS_MPFR_CASE, ) }
    abort();
}

static double error_in_ulps(const struct quad_call *call) {
    mpfr_set_float128(x, call->x, NEAREST);
    mpfr_set_float128(y, call->y, NEAREST);
    compute_truth(call->function);
    _Float128 nearest = mpfr_get_float128(truth, NEAREST);
    if (isnan(nearest) || isnan(call->result))
        return isnan(nearest) && isnan(call->result) ? 0 : INFINITY;
    if (!signbit(nearest) != !signbit(call->result))
        return INFINITY;
    if (isinf(nearest) || isinf(call->result))
        return nearest == call->result ? 0 : INFINITY;
    long exponent = nearest == 0 || truth->exponent < MIN_EXPONENT ? MIN_EXPONENT : truth->exponent;
    mpfr_set_float128(difference, call->result, NEAREST);
    mpfr_sub(difference, difference, truth, NEAREST);
    mpfr_mul_2si(difference, difference, PRECISION - exponent, NEAREST);
    return fabs((double)mpfr_get_float128(difference, NEAREST));
}

int main(void) {
    mpfr_init2(x, PRECISION);
    mpfr_init2(y, PRECISION);
    mpfr_init2(truth, WORKING_PRECISION);
    mpfr_init2(difference, WORKING_PRECISION);
    static struct {
        double error;
        struct quad_call call;
    } worst[FIRST_EXACT];
    for (struct quad_call call; fread(&call, sizeof call, 1, stdin) == 1;) {
        double error = call.format == EXTENDED && call.function < FIRST_EXACT ? error_in_ulps(&call) : 0;
        if (error > 0 && error > worst[call.function].error) {
            worst[call.function].error = error;
            worst[call.function].call = call;
        }
    }
    bool failed = false;
    for (int function = 0; function < FIRST_EXACT; function++) {
        /* With no error at all, the function was not called. */
        failed |= worst[function].error == 0 || worst[function].error >= 1;
        printf("%-7s long double %.3f near (%Lg, %Lg)\n", functions[function].name, worst[function].error,
               (long double)worst[function].call.x, (long double)worst[function].call.y);
    }
    return failed;
}
