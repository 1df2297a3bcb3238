/* The shortest loop. It has no `verify`, so the harness compares its output with one thread's.
 *
 *     ./bench advise examples/minimal.c
 */
#include <errno.h>

#include "loop.h"

static int open_output(const struct bench_loop_setup *setup, void **state)
{
    *state = setup->output(setup, setup->items * sizeof(double));
    return *state ? 0 : ENOMEM;
}

/* Finds the square root of each item's number by Newton's method. Put your own loop here. */
static void run(void *state, size_t first, size_t end, int worker)
{
    (void)worker;
    for (size_t item = first; item < end; item++) {
        double root = 1;
        for (int step = 0; step < 30; step++)
            root = (root + (double)item / root) / 2;
        ((double *)state)[item] = root;
    }
}

const struct bench_loop sudoku_bench_loop = {
    .version = BENCH_LOOP_VERSION, .open = open_output, .run = run};
