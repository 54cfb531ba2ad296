/* The set of signals, which several headers name. Linux reads only the first word. */
#pragma once

typedef struct {
    unsigned long __words[16];
} sigset_t;
