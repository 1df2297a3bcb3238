/* Counts values in 4,096 bins. Each worker has its own bins, and merging them is a fixed cost. */
#include "kernel.h"

enum { ITEMS = 300000, BINS = 4096 };

struct histogram {
    size_t workers;
    uint16_t *values;
    uint32_t *own_bins, *bins;
};

static int open_kernel(const struct bench_loop_setup *setup, void **state)
{
    size_t workers = (size_t)setup->workers;
    struct histogram *histogram = ALLOC(struct histogram, 1);
    if (!(*state = histogram) || !(histogram->values = ALLOC(uint16_t, setup->items)) ||
        !(histogram->own_bins = ALLOC(uint32_t, workers * BINS)) ||
        !(histogram->bins = OUTPUT(uint32_t, BINS)))
        return ENOMEM;
    histogram->workers = workers;
    for (size_t item = 0; item < setup->items; item++)
        histogram->values[item] = (uint16_t)(scramble(setup->seed + item) % BINS);
    return 0;
}

static inline void run(void *state, size_t first, size_t end, int worker)
{
    const struct histogram *histogram = (const struct histogram *)state;
    uint32_t *bins = histogram->own_bins + (size_t)worker * BINS;
    for (size_t item = first; item < end; item++)
        bins[histogram->values[item]]++;
}

static void finish(void *state)
{
    const struct histogram *histogram = (const struct histogram *)state;
    memset(histogram->bins, 0, BINS * sizeof *histogram->bins);
    for (size_t worker = 0; worker < histogram->workers; worker++)
        for (size_t bin = 0; bin < BINS; bin++)
            histogram->bins[bin] += histogram->own_bins[worker * BINS + bin];
    memset(histogram->own_bins, 0, histogram->workers * BINS * sizeof *histogram->own_bins);
}

DEFINE_LOOP
