/* A counter that threads can wait on, built on a futex.
 *
 * Why no wake-up is lost, on any processor. A waiting thread raises `sleepers` and then reads
 * `value`; an advancing thread raises `value` and then reads `sleepers`. All four operations are
 * sequentially consistent, so at least one thread sees the other's write: either the waiter does
 * not sleep, or it is woken. The kernel compares `value` again as it puts the waiter to sleep, so a
 * change just before the sleep is not missed either.
 *
 * Why the waiter sees the other threads' data. Every write of `value` is a read-modify-write with
 * release ordering, so the writes form one release sequence. The acquiring load that ends a wait
 * therefore synchronises with them all. */
#include "strategies/counter.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* This is enough spins for a wait between back-to-back runs to end before the clock is first
 * read. */
enum { SPINS_PER_CLOCK_READ = 128 };

static void spin_pause(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static int64_t now_ns(void)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return clock.tv_sec * INT64_C(1000000000) + clock.tv_nsec;
}

/* Spins until the counter reaches `awaited`, and returns true, or for `spin_ns`, and returns
 * false. */
static bool spin(struct counter *counter, unsigned awaited, int64_t spin_ns)
{
    for (int64_t start = 0;;) {
        for (int i = 0; i < SPINS_PER_CLOCK_READ; i++) {
            if (atomic_load_explicit(&counter->value, memory_order_acquire) == awaited)
                return true;
            spin_pause();
        }
        int64_t now = now_ns();
        if (!start)
            start = now;
        if (now - start >= spin_ns)
            return false;
        if (spin_ns == INT64_MAX)
            sched_yield(); /* The thread that we wait for may need this CPU. */
    }
}

void counter_await(struct counter *counter, unsigned awaited, int64_t spin_ns)
{
    if (spin_ns > 0 && spin(counter, awaited, spin_ns))
        return;
    counter->sleepers++;
    /* The wait sleeps only if the value is still `seen`. It also ends on a signal or on any change
     * of the value, so check again each time. */
    for (unsigned seen; (seen = counter->value) != awaited;)
        syscall(SYS_futex, &counter->value, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
    counter->sleepers--;
}

void counter_advance(struct counter *counter, unsigned awaited)
{
    if (++counter->value == awaited && counter->sleepers > 0)
        syscall(SYS_futex, &counter->value, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}
