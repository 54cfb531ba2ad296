/* Processor time in clock ticks. */
#pragma once
#include <bits/timespec.h>

struct tms {
    clock_t tms_utime, tms_stime, tms_cutime, tms_cstime;
};

clock_t times(struct tms *);
