/* The functions of fenv.h that are made of those in each architecture's fenv.c. */
#include <fenv.h>

int fegetexceptflag(fexcept_t *flags, int exceptions) {
    *flags = fetestexcept(exceptions);
    return 0;
}

int fesetexceptflag(const fexcept_t *flags, int exceptions) {
    feclearexcept(exceptions);
    return feraiseexcept(*flags & exceptions);
}

int feholdexcept(fenv_t *environment) {
    fegetenv(environment);
    return feclearexcept(FE_ALL_EXCEPT);
}

int feupdateenv(const fenv_t *environment) {
    int raised = fetestexcept(FE_ALL_EXCEPT);
    fesetenv(environment);
    return feraiseexcept(raised);
}
