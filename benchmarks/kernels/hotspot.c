/* Iterates a formula for each item. 4% of the items, which lie together, hold most of the work. */
#include "kernel.h"

enum { ITEMS = 5000, HEAVY_STEPS = 1200, LIGHT_STEPS = 3 };

struct field {
    size_t items;
    double *out;
};

static int open_kernel(const struct bench_loop_setup *setup, void **state)
{
    struct field *field = ALLOC(struct field, 1);
    if (!(*state = field) || !(field->out = OUTPUT(double, setup->items)))
        return ENOMEM;
    field->items = setup->items;
    return 0;
}

static inline void run(void *state, size_t first, size_t end, int worker)
{
    const struct field *field = (const struct field *)state;
    size_t hot_first = field->items / 5, hot_end = hot_first + (field->items + 24) / 25;
    (void)worker;
    for (size_t item = first; item < end; item++) {
        double x = (double)item;
        for (int step = item >= hot_first && item < hot_end ? HEAVY_STEPS : LIGHT_STEPS; step > 0;
             step--)
            x = x * 0.999 + 1;
        field->out[item] = x;
    }
}

static void finish(void *state)
{
    (void)state;
}

DEFINE_LOOP
