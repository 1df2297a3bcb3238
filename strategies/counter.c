/* Why no wake-up is lost, on any processor. A waiter raises `sleepers` and then reads `value`; an
 * advancer raises `value` and then reads `sleepers`. All four are sequentially consistent, so at
 * least one of them sees the other's write: either the waiter does not sleep, or it is woken. The
 * kernel compares `value` again as it puts the waiter to sleep, which closes the last gap.
 *
 * Why data is handed over. Every write of `value` is a read-modify-write that releases, so they
 * form one release sequence, and the acquiring load that ends a wait follows them all. */
#include "strategies/counter.h"

#include <sched.h>

#include "strategies/futex.h"

/* Enough that a hot hand-over ends before the first look at the clock. */
enum { SPINS_PER_LOOK = 128 };

static bool spin(struct counter *counter, unsigned awaited, int64_t spin_ns)
{
    for (int64_t start = 0;;) {
        for (int i = 0; i < SPINS_PER_LOOK; i++) {
            if (atomic_load_explicit(&counter->value, memory_order_acquire) == awaited)
                return true;
            spin_pause();
        }
        int64_t now = spin_clock_ns();
        if (!start)
            start = now;
        if (now - start >= spin_ns)
            return false;
        if (spin_ns == INT64_MAX)
            sched_yield(); /* the thread that we wait for may need this CPU */
    }
}

void counter_await(struct counter *counter, unsigned awaited, int64_t spin_ns)
{
    if (spin_ns > 0 && spin(counter, awaited, spin_ns))
        return;
    counter->sleepers++;
    /* The call also returns for a signal or a changed value, which the loop allows for. */
    for (unsigned seen; (seen = counter->value) != awaited;)
        futex_wait(&counter->value, seen, NULL);
    counter->sleepers--;
}

void counter_advance(struct counter *counter, unsigned awaited)
{
    if (++counter->value == awaited && counter->sleepers > 0)
        futex_wake_all(&counter->value);
}

void counter_add(struct counter *counter, unsigned amount)
{
    counter->value += amount;
    if (counter->sleepers > 0)
        futex_wake_all(&counter->value);
}
