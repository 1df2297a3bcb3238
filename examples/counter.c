/* Counts the multiples of 3 or 7 in one atomic counter, which all the workers share. See the
 * diagnosis, and then the gain from the cure:
 *
 *     ./bench explain examples/counter.c --strategy=omp --param cure=0,1
 */
#include <errno.h>
#include <stdatomic.h>

#include "loop.h"

struct tally {
    long is_cured;
    atomic_long *count;
};

static int tally_open(const struct bench_loop_setup *setup, void **state)
{
    struct tally *tally = *state = setup->alloc(setup, sizeof *tally);
    if (!tally || !(tally->count = setup->output(setup, sizeof *tally->count)))
        return ENOMEM;
    tally->is_cured = setup->params[0];
    return 0;
}

static void tally_run(void *state, size_t first, size_t end, int worker)
{
    const struct tally tally = *(struct tally *)state;
    long own = 0;
    (void)worker;
    for (size_t item = first; item < end; item++) {
        long counts = item % 3 == 0 || item % 7 == 0;
        if (tally.is_cured)
            own += counts;
        else
            *tally.count += counts;
    }
    *tally.count += own;
}

const struct bench_loop sudoku_bench_loop = {
    .version = BENCH_LOOP_VERSION,
    .items = 100000,
    .params = (const struct bench_loop_param[]){{"cure", "1 counts in a local variable", 0}, {0}},
    .open = tally_open,
    .run = tally_run,
};
