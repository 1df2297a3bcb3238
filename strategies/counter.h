/* A counter that threads can wait on. A waiting thread spins first, and then sleeps. The value may
 * wrap around. */
#ifndef STRATEGIES_COUNTER_H
#define STRATEGIES_COUNTER_H

#include <stdatomic.h>
#include <stdint.h>

struct counter {
    atomic_uint value;
    atomic_uint sleepers; /* A waiter raises this before it sleeps, and lowers it afterwards. */
};

/* Adds one, and wakes the sleepers if the new value is `awaited`. What the caller wrote before is
 * visible to any thread whose wait ends on this value or a later one. */
void counter_advance(struct counter *counter, unsigned awaited);

/* Waits until the value is `awaited`. Nobody may change it from that value before this call has
 * returned. The thread spins for about `spin_ns` before it sleeps, and never sleeps if that is
 * INT64_MAX. */
void counter_await(struct counter *counter, unsigned awaited, int64_t spin_ns);

#endif
