/* Checks the calls that sample.c wrote. Built by gcc, with glibc's libm and, on x86-64, libquadmath.
 *
 * An approximation must be within 1 ulp of the 113-bit result, and an exact function must agree with the
 * host's. So must errno and the flags for invalid operations, poles and overflow. Prints the worst errors.
 * Where long double itself has 113 bits, judge_quad.c measures its approximations instead.
 */
#include "calls.h"

#include <stdbool.h>

#if LDBL_MANT_DIG == 113
typedef long double quad;
#define Q(name) name##l
#else
#include <quadmath.h>
typedef __float128 quad;
#define Q(name) name##q
#endif

enum { MAX_COMPLAINTS_EACH = 3 };

static quad true_result(int function, quad x, quad y) {
    switch (function) { APPROXIMATE(AS_CASE, Q) }
    abort();
}

static bool identical(long double a, long double b) {
    return isnan(a) ? isnan(b) : a == b && signbit(a) == signbit(b);
}

static bool is_measurable(int format) {
    return formats[format].precision < 113;
}

static double error_in_ulps(const struct call *call) {
    int precision = formats[call->format].precision, top = formats[call->format].max_exponent;
    quad truth = true_result(call->function, call->x, call->y), result = call->result;
    if (isnan(truth) || isnan(result))
        return isnan(truth) && isnan(result) ? 0 : INFINITY;
    if (!signbit(truth) != !signbit(result) || (truth == 0 && result != 0))
        return INFINITY;
    if (isinf(result))
        return Q(fabs)(truth) >= Q(ldexp)(2 - Q(ldexp)(1, -precision), top) ? 0 : INFINITY;
    int exponent = truth == 0 || Q(ilogb)(truth) < 1 - top ? 1 - top : Q(ilogb)(truth);
    return (double)Q(ldexp)(Q(fabs)(result - truth), precision - 1 - exponent);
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
#ifdef __aarch64__
        /* The integer for a NaN is left open. The host's long double functions disagree with its others. */
        if (host.function >= CALL_lrint && host.function <= CALL_llround && isnan(host.x))
            host.result = lrint(NAN);
#endif
        double error = ours.function >= FIRST_EXACT ? (identical(ours.result, host.result) ? 0 : INFINITY)
                       : is_measurable(ours.format) ? error_in_ulps(&ours) : 0;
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
        if (function >= FIRST_EXACT)
            continue;
        printf("%-7s float %.3f  double %.3f", functions[function].name, worst[function][FLOAT],
               worst[function][DOUBLE]);
        printf(is_measurable(EXTENDED) ? "  long double %.3f\n" : "\n", worst[function][EXTENDED]);
    }
    return failed;
}
