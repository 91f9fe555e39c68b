/**
 * @file
 * The CPU benchmarks' clock.
 */
#pragma once
#include <time.h>

/** A clock's reading. */
static inline double seconds_by(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/** One thread is timed by its own CPU time, which other programs do not add to. More, by the wall.
 */
static inline double seconds_on(int threads)
{
    return seconds_by(threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC);
}

/** The last library's idle threads spin before they sleep: OpenBLAS's, for 2^28 cycles. */
static inline void let_threads_sleep(int threads)
{
    if (threads > 1)
        nanosleep(&(struct timespec){.tv_nsec = 150000000}, NULL);
}
