/* Giving way to other threads. */
#pragma once
#include <sys/types.h>

int sched_yield(void);
