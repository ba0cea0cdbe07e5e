// Clocks, in seconds from an arbitrary start. Not for the audio thread.
#pragma once

#include <time.h>

static inline double gj_clock_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double gj_now_s(void)
{
    return gj_clock_s(CLOCK_MONOTONIC);
}

static inline double gj_thread_cpu_s(void)
{
    return gj_clock_s(CLOCK_THREAD_CPUTIME_ID);
}
