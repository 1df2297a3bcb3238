/* Reading clocks. All times are in nanoseconds. */
#ifndef SUPPORT_CLOCK_H
#define SUPPORT_CLOCK_H

#include <stdint.h>
#include <sys/resource.h>
#include <time.h>

static inline int64_t clock_read_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Reads the wall clock that all threads and processes share, and that is never set back. */
static inline int64_t now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

/* Returns the time at which a limit that starts now runs out. A limit of 0 never does. */
static inline int64_t deadline_after(double seconds)
{
    return seconds > 0 ? now_ns() + (int64_t)(seconds * 1e9) : INT64_MAX;
}

/* Returns the user and system CPU time in a result of getrusage. */
static inline int64_t rusage_cpu_ns(const struct rusage *usage)
{
    return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * INT64_C(1000000000) +
           (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * INT64_C(1000);
}

#endif
