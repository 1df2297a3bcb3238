#ifndef HARNESS_CLOCK_H
#define HARNESS_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t clock_read_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The same in all threads and processes, and never set back. */
static inline int64_t now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

/* When a limit of `seconds` that starts now runs out; never, for 0. */
static inline int64_t deadline_after(double seconds)
{
    return seconds > 0 ? now_ns() + (int64_t)(seconds * 1e9) : INT64_MAX;
}

#endif
