/* Rolls dice with rand, whose state is behind one lock in the C library. See the diagnosis, and
 * then the gain from the cure:
 *
 *     ./bench explain examples/dice.c --strategy=omp --param cure=0,1
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "loop.h"

struct dice {
    const struct bench_loop_setup *setup;
    unsigned char *pips;
};

static int dice_open(const struct bench_loop_setup *setup, void **state)
{
    struct dice *dice = *state = setup->alloc(setup, sizeof *dice);
    if (!dice || !(dice->pips = setup->output(setup, setup->items)))
        return ENOMEM;
    dice->setup = setup;
    return 0;
}

static void dice_run(void *state, size_t first, size_t end, int worker)
{
    const struct dice *dice = state;
    long is_cured = dice->setup->params[0];
    unsigned seed = (unsigned)first;
    (void)worker;
    for (size_t item = first; item < end; item++)
        dice->pips[item] = (unsigned char)(1 + (is_cured ? rand_r(&seed) : rand()) % 6);
}

/* The rolls differ from run to run, so they cannot be compared with one thread's. */
static const char *dice_verify(void *state)
{
    const struct dice *dice = state;
    return memchr(dice->pips, 0, dice->setup->items) ? "a die was not rolled" : NULL;
}

const struct bench_loop sudoku_bench_loop = {
    .version = BENCH_LOOP_VERSION,
    .items = 50000,
    .params = (const struct bench_loop_param[]){{"cure", "1 uses rand_r", 0}, {0}},
    .open = dice_open,
    .run = dice_run,
    .verify = dice_verify,
};
