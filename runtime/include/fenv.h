/* The floating-point environment: exception flags and the rounding mode. */
#pragma once

#ifdef __aarch64__
#include <bits/aarch64/fenv.h>
#elif defined __wasm__
#include <bits/wasm32/fenv.h>
#else
#include <bits/x86_64/fenv.h>
#endif

extern const fenv_t __default_fenv;
#define FE_DFL_ENV (&__default_fenv)

int feclearexcept(int);
int feraiseexcept(int);
int fetestexcept(int);
int fegetexceptflag(fexcept_t *, int);
int fesetexceptflag(const fexcept_t *, int);
int fegetround(void);
int fesetround(int);
int fegetenv(fenv_t *);
int fesetenv(const fenv_t *);
int feholdexcept(fenv_t *);
int feupdateenv(const fenv_t *);
