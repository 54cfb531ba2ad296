/* fenv.h on AArch64. The software for long double uses the same two registers. Exceptions never trap. */
#include <fenv.h>

enum { ROUNDING_MASK = 0xc00000 };

const fenv_t __default_fenv = {0, 0};

static unsigned read_control(void) {
    unsigned long control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control) : : "memory");
    return control;
}

static int write_control(unsigned long control) {
    __asm__ volatile("msr fpcr, %0" : : "r"(control) : "memory");
    return 0;
}

static unsigned read_status(void) {
    unsigned long status;
    __asm__ volatile("mrs %0, fpsr" : "=r"(status) : : "memory");
    return status;
}

static int write_status(unsigned long status) {
    __asm__ volatile("msr fpsr, %0" : : "r"(status) : "memory");
    return 0;
}

int fetestexcept(int exceptions) {
    return read_status() & exceptions & FE_ALL_EXCEPT;
}

int feclearexcept(int exceptions) {
    return write_status(read_status() & ~(exceptions & FE_ALL_EXCEPT));
}

/* Writing is slow, and most long double operations raise a flag that is already up. */
int feraiseexcept(int exceptions) {
    unsigned before = read_status(), after = before | (exceptions & FE_ALL_EXCEPT);
    return after == before ? 0 : write_status(after);
}

int fegetenv(fenv_t *environment) {
    *environment = (fenv_t){read_control(), read_status()};
    return 0;
}

int fesetenv(const fenv_t *environment) {
    write_control(environment->__control);
    return write_status(environment->__status);
}

int fegetround(void) {
    return read_control() & ROUNDING_MASK;
}

int fesetround(int mode) {
    return mode & ~ROUNDING_MASK ? -1 : write_control((read_control() & ~ROUNDING_MASK) | mode);
}
