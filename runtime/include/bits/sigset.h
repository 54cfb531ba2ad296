/* The set of signals, which several headers name. Linux reads only the first word. */
#pragma once

typedef struct {
#ifdef __APPLE__
    unsigned __words[1];
#elif defined __wasm__
    unsigned long long __words[1];
#else
    unsigned long __words[16];
#endif
} sigset_t;
