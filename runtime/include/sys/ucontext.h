/* The state that a signal interrupts: ucontext_t and mcontext_t. */
#include <signal.h>
