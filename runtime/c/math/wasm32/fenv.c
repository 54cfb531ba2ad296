/* fenv.h on WebAssembly, which has no flags and one rounding mode. */
#include <fenv.h>

const fenv_t __default_fenv;

int fetestexcept(int exceptions) {
    return 0;
}

int feclearexcept(int exceptions) {
    return 0;
}

int feraiseexcept(int exceptions) {
    return exceptions != 0;
}

int fegetenv(fenv_t *environment) {
    *environment = __default_fenv;
    return 0;
}

int fesetenv(const fenv_t *environment) {
    return 0;
}

int fegetround(void) {
    return FE_TONEAREST;
}

int fesetround(int mode) {
    return mode == FE_TONEAREST ? 0 : -1;
}
