/* fenv.h on x86-64, where float and double use the SSE unit and long double the x87.
 *
 * The rounding mode is kept alike in both. A flag is set if either unit has it, and before any flag is
 * changed the x87's are moved to the SSE unit. Exceptions never trap.
 */
#include <fenv.h>

enum { ROUNDING_MASK = 0xc00, SSE_ROUNDING_SHIFT = 3 };

/* All exceptions masked, rounding to nearest, and the x87 at its full precision. */
const fenv_t __default_fenv = {0x37f, 0x1f80};

/* The SSE control and status word, with the flags of both units. */
static unsigned read_state(void) {
    unsigned sse;
    unsigned short x87;
    __asm__ volatile("stmxcsr %0; fnstsw %1" : "=m"(sse), "=m"(x87) : : "memory");
    return sse | (x87 & FE_ALL_EXCEPT);
}

static int write_state(unsigned state) {
    __asm__ volatile("fnclex; ldmxcsr %0" : : "m"(state) : "memory");
    return 0;
}

int fetestexcept(int exceptions) {
    return read_state() & exceptions & FE_ALL_EXCEPT;
}

int feclearexcept(int exceptions) {
    return write_state(read_state() & ~(exceptions & FE_ALL_EXCEPT));
}

int feraiseexcept(int exceptions) {
    return write_state(read_state() | (exceptions & FE_ALL_EXCEPT));
}

int fegetenv(fenv_t *environment) {
    unsigned short control;
    __asm__ volatile("fnstcw %0" : "=m"(control) : : "memory");
    *environment = (fenv_t){control, read_state()};
    return 0;
}

int fesetenv(const fenv_t *environment) {
    unsigned short control = environment->__x87_control;
    __asm__ volatile("fldcw %0" : : "m"(control) : "memory");
    return write_state(environment->__sse_state);
}

int fegetround(void) {
    return read_state() >> SSE_ROUNDING_SHIFT & ROUNDING_MASK;
}

int fesetround(int mode) {
    if (mode & ~ROUNDING_MASK)
        return -1;
    fenv_t environment;
    fegetenv(&environment);
    environment.__x87_control = (environment.__x87_control & ~ROUNDING_MASK) | mode;
    environment.__sse_state &= ~(ROUNDING_MASK << SSE_ROUNDING_SHIFT);
    environment.__sse_state |= mode << SSE_ROUNDING_SHIFT;
    return fesetenv(&environment);
}
