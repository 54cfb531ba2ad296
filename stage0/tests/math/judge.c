/* Checks the calls that sample.c wrote. Built by the host's compiler, with its libm and libquadmath.
 *
 * An approximation must be within 1 ulp of the 113-bit result, and an exact function must agree with the
 * host's. So must errno and the flags for invalid operations, poles and overflow. Prints the worst errors.
 */
#include "calls.h"

#include <quadmath.h>
#include <stdbool.h>

enum { MAX_COMPLAINTS_EACH = 3 };

#define WITH_Q(name) name##q

static __float128 true_result(int function, __float128 x, __float128 y) {
    switch (function) { APPROXIMATE(AS_CASE, WITH_Q) }
    abort();
}

static bool identical(long double a, long double b) {
    return isnan(a) ? isnan(b) : a == b && signbit(a) == signbit(b);
}

static double error_in_ulps(const struct call *call) {
    int top = formats[call->format].max_exponent;
    __float128 truth = true_result(call->function, call->x, call->y), result = call->result;
    if (isnanq(truth) || isnanq(result))
        return isnanq(truth) && isnanq(result) ? 0 : INFINITY;
    if (!signbitq(truth) != !signbitq(result) || (truth == 0 && result != 0))
        return INFINITY;
    if (isinfq(result))
        return fabsq(truth) >= ldexpq(2 - ldexpq(1, -formats[call->format].precision), top) ? 0 : INFINITY;
    int exponent = truth == 0 || ilogbq(truth) < 1 - top ? 1 - top : ilogbq(truth);
    return (double)ldexpq(fabsq(result - truth), formats[call->format].precision - 1 - exponent);
}

static bool same_errno(const struct call *ours, const struct call *host) {
    /* C leaves it open whether an underflow is an error, and the host sets nothing in these functions. */
    bool underflows = fabsl(ours->result) < ldexpl(1, 1 - formats[ours->format].max_exponent);
    if (underflows && ours->error != EDOM && host->error != EDOM)
        return true;
    return ours->error == host->error || ours->function == CALL_fma || ours->function == CALL_remquo ||
           ours->function == CALL_logb;
}

int main(void) {
    static double worst[FUNCTION_COUNT][FORMAT_COUNT];
    static int calls[FUNCTION_COUNT][FORMAT_COUNT], complaints[FUNCTION_COUNT][FORMAT_COUNT];
    bool failed = false;
    for (struct call ours; fread(&ours, sizeof ours, 1, stdin) == 1;) {
        struct call host = ours;
        make_call(&host);
        /* The host's powl signals overflow for some results that are finite. */
        if (host.function == CALL_pow && isfinite(host.result))
            host.flags &= ~FE_OVERFLOW;
        /* Whether 0 * infinity + NaN is invalid is left open, and the host's three functions disagree. */
        if (host.function == CALL_fma && isnan(host.z))
            host.flags = ours.flags;
        double error = ours.function < FIRST_EXACT ? error_in_ulps(&ours)
                       : identical(ours.result, host.result) ? 0 : INFINITY;
        calls[ours.function][ours.format]++;
        worst[ours.function][ours.format] = fmax(worst[ours.function][ours.format], error);
        if (error < 1 && ours.integer == host.integer && ours.flags == host.flags && same_errno(&ours, &host))
            continue;
        failed = true;
        if (complaints[ours.function][ours.format]++ < MAX_COMPLAINTS_EACH)
            printf("%s%s(%La, %La, %La) in mode %#x: %La, %g ulp, errno %d, flags %#x; host %La, %d, %#x\n",
                   functions[ours.function].name, formats[ours.format].suffix, ours.x, ours.y, ours.z,
                   ours.rounding, ours.result, error, ours.error, ours.flags, host.result, host.error,
                   host.flags);
    }
    for (int function = 0; function < FUNCTION_COUNT; function++) {
        for (int format = 0; format < FORMAT_COUNT; format++)
            failed |= calls[function][format] == 0;
        if (function < FIRST_EXACT)
            printf("%-7s float %.3f  double %.3f  long double %.3f\n", functions[function].name,
                   worst[function][FLOAT], worst[function][DOUBLE], worst[function][EXTENDED]);
    }
    return failed;
}
