/* A counter that threads can wait on: first spinning, then asleep. It may wrap. */
#ifndef STRATEGIES_COUNTER_H
#define STRATEGIES_COUNTER_H

#include <stdatomic.h>
#include <stdint.h>

struct counter {
    atomic_uint value;
    atomic_uint sleepers; /* written by waiters, around their sleep */
};

/* Adds one, and wakes the sleepers if that makes `awaited`. What the caller wrote before is visible
 * to any thread whose wait ends on this value or a later one. */
void counter_advance(struct counter *counter, unsigned awaited);

/* The same for any amount, by one who does not know what is awaited, and so always wakes them. */
void counter_add(struct counter *counter, unsigned amount);

/* Returns once the value is `awaited`; it must then stay so until the wait has ended. Spins for
 * about `spin_ns` first, or for ever if that is INT64_MAX. */
void counter_await(struct counter *counter, unsigned awaited, int64_t spin_ns);

#endif
