/* Switching between stacks. */
#pragma once
#ifndef __linux__
#error "<ucontext.h> is only for Linux"
#endif
#include <signal.h>

int getcontext(ucontext_t *) __attribute__((__returns_twice__));
int setcontext(const ucontext_t *);
void makecontext(ucontext_t *, void (*)(void), int, ...);
int swapcontext(ucontext_t *__restrict, const ucontext_t *__restrict) __attribute__((__returns_twice__));
