/* A sum whose workers' slots lie side by side, which is false sharing. See the diagnosis, and then
 * the gain from the cure:
 *
 *     ./bench explain examples/slots.c --strategy=omp --param cure=0,1
 */
#include <errno.h>

#include "loop.h"

struct sum {
    size_t slot_count, spacing;
    uint64_t *slots, *total;
};

static int sum_open(const struct bench_loop_setup *setup, void **state)
{
    size_t spacing = setup->params[0] ? 128 / sizeof(uint64_t) : 1;
    size_t slot_count = (size_t)setup->workers * spacing;
    struct sum *sum = *state = setup->alloc(setup, sizeof *sum);
    uint64_t *slots = setup->alloc(setup, slot_count * sizeof *slots);
    uint64_t *total = setup->output(setup, sizeof *total);
    if (!sum || !slots || !total)
        return ENOMEM;
    *sum =
        (struct sum){.slot_count = slot_count, .spacing = spacing, .slots = slots, .total = total};
    return 0;
}

/* `volatile` keeps the slot in memory, as a call or a possible alias would in a larger program. */
static void sum_run(void *state, size_t first, size_t end, int worker)
{
    const struct sum *sum = state;
    volatile uint64_t *slot = &sum->slots[(size_t)worker * sum->spacing];
    for (size_t item = first; item < end; item++)
        *slot += item * item % 1009;
}

static void sum_finish(void *state)
{
    struct sum *sum = state;
    for (size_t i = 0; i < sum->slot_count; i += sum->spacing) {
        *sum->total += sum->slots[i];
        sum->slots[i] = 0;
    }
}

const struct bench_loop sudoku_bench_loop = {
    .version = BENCH_LOOP_VERSION,
    .items = 200000,
    .params = (const struct bench_loop_param[]){{"cure", "1 spreads the slots out", 0}, {0}},
    .open = sum_open,
    .run = sum_run,
    .finish = sum_finish,
};
