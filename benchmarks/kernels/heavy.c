/* A few heavy items of unequal cost, like the bands of a picture that a ray tracer draws. */
#include "kernel.h"

enum { ITEMS = 10, LIGHTEST_STEPS = 4000 };

static int open_kernel(const struct bench_loop_setup *setup, void **state)
{
    *state = OUTPUT(uint64_t, setup->items);
    return *state ? 0 : ENOMEM;
}

static inline void run(void *state, size_t first, size_t end, int worker)
{
    (void)worker;
    for (size_t item = first; item < end; item++) {
        uint64_t value = item;
        for (size_t step = 0; step < (ITEMS - item % ITEMS) * LIGHTEST_STEPS; step++)
            value = scramble(value);
        ((uint64_t *)state)[item] = value;
    }
}

static void finish(void *state)
{
    (void)state;
}

DEFINE_LOOP
