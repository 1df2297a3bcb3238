/* Adds two vectors, in a program whose other loops use the same data between the runs. They move
 * it to the caller's cache, so each run pays to bring it back to the workers. */
#define BETWEEN_RUNS other_loops
#include "kernel.h"

enum { ITEMS = 100000 };

struct vectors {
    size_t items;
    double *x, *y, *sum;
};

static int open_kernel(const struct bench_loop_setup *setup, void **state)
{
    struct vectors *vectors = ALLOC(struct vectors, 1);
    if (!(*state = vectors) || !(vectors->x = ALLOC(double, setup->items)) ||
        !(vectors->y = ALLOC(double, setup->items)) ||
        !(vectors->sum = OUTPUT(double, setup->items)))
        return ENOMEM;
    vectors->items = setup->items;
    for (size_t item = 0; item < setup->items; item++)
        vectors->y[item] = (double)(scramble(setup->seed + item) % 100);
    return 0;
}

static void other_loops(void *state)
{
    const struct vectors *vectors = (const struct vectors *)state;
    for (size_t item = 0; item < vectors->items; item++)
        vectors->x[item] = vectors->y[item] / 2;
    for (size_t item = 0; item < vectors->items; item++)
        vectors->sum[item] = 0;
}

static inline void run(void *state, size_t first, size_t end, int worker)
{
    const struct vectors *vectors = (const struct vectors *)state;
    (void)worker;
    for (size_t item = first; item < end; item++)
        vectors->sum[item] = vectors->x[item] + vectors->y[item];
}

static void finish(void *state)
{
    (void)state;
}

DEFINE_LOOP
