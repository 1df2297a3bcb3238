/* The means by which the pools wait: a pause and a clock for spinning, and Linux's futex for
 * sleeping. */
#ifndef STRATEGIES_FUTEX_H
#define STRATEGIES_FUTEX_H

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline void spin_pause(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static inline int64_t spin_clock_ns(void)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return clock.tv_sec * INT64_C(1000000000) + clock.tv_nsec;
}

/* Sleeps if the word still holds `seen`, for at most `limit` unless that is NULL. It may also wake
 * for no reason. Returns false only if the time ran out. */
static inline bool futex_wait(atomic_uint *word, unsigned seen, const struct timespec *limit)
{
    return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, limit, NULL, 0) == 0 ||
           errno != ETIMEDOUT;
}

static inline void futex_wake_all(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

#endif
