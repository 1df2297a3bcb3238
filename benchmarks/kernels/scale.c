/* Scales one array and adds another: about a nanosecond an item, with no branches. */
#include "kernel.h"

enum { ITEMS = 30000 };

struct arrays {
    float *x, *y, *out;
};

static int open_kernel(const struct bench_loop_setup *setup, void **state)
{
    struct arrays *arrays = ALLOC(struct arrays, 1);
    if (!(*state = arrays) || !(arrays->x = ALLOC(float, setup->items)) ||
        !(arrays->y = ALLOC(float, setup->items)) || !(arrays->out = OUTPUT(float, setup->items)))
        return ENOMEM;
    for (size_t item = 0; item < setup->items; item++)
        arrays->x[item] = arrays->y[item] = (float)(scramble(setup->seed + item) % 100);
    return 0;
}

static inline void run(void *state, size_t first, size_t end, int worker)
{
    const struct arrays *arrays = (const struct arrays *)state;
    (void)worker;
    for (size_t item = first; item < end; item++)
        arrays->out[item] = 3 * arrays->x[item] + arrays->y[item];
}

static void finish(void *state)
{
    (void)state;
}

DEFINE_LOOP
