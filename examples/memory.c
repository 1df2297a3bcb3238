/* A loop whose speed is limited by memory. It adds up a large array, and does almost nothing with
 * each cache line that it fetches. It stops scaling once the workers use all the bandwidth.
 *
 *     ./bench --workload=examples/memory.c --items 1000,100000,2000000 --n 100
 */
#include <errno.h>
#include <stdalign.h>

#include "loop.h"

struct line { /* Each item fills one cache line. */
    alignas(64) uint64_t value;
};

struct sum { /* Processors fetch cache lines in pairs, so the workers' sums lie two lines apart. */
    alignas(64) uint64_t value;
    char padding[64];
};

struct array {
    int workers;
    struct line *lines;
    struct sum *sums; /* a sum for each worker */
    uint64_t *total;
};

static int array_open(const struct bench_loop_setup *setup, void **state)
{
    struct array *array = *state = setup->alloc(setup, sizeof *array);
    struct line *lines = setup->alloc(setup, setup->items * sizeof *lines);
    struct sum *sums = setup->alloc(setup, (size_t)setup->workers * sizeof *sums);
    uint64_t *total = setup->output(setup, sizeof *total);
    if (!array || !lines || !sums || !total)
        return ENOMEM;
    *array =
        (struct array){.workers = setup->workers, .lines = lines, .sums = sums, .total = total};
    for (size_t item = 0; item < setup->items; item++)
        lines[item].value = setup->seed + item * item;
    return 0;
}

static void array_run(void *state, size_t first, size_t end, int worker)
{
    struct array *array = state;
    uint64_t sum = 0;
    for (size_t item = first; item < end; item++)
        sum += array->lines[item].value;
    array->sums[worker].value += sum;
}

/* Merges the workers' sums, and leaves them at zero for the next run. */
static void array_finish(void *state)
{
    struct array *array = state;
    uint64_t total = 0;
    for (int worker = 0; worker < array->workers; worker++) {
        total += array->sums[worker].value;
        array->sums[worker].value = 0;
    }
    *array->total = total;
}

const struct bench_loop sudoku_bench_loop = {
    .version = BENCH_LOOP_VERSION,
    .name = "memory",
    .summary = "adds up one number from each cache line of an array",
    .flags = BENCH_LOOP_PROCESSES,
    .items = 1000000, /* 64 MB, more than most caches hold */
    .open = array_open,
    .run = array_run,
    .finish = array_finish,
};
