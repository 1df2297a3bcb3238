/* A loop with an input and a parameter: it hashes each item over and over.
 *
 *     ./bench --workload=examples/loop.c --items 100,10000 --param rounds=1,8
 */
#include <errno.h>

#include "loop.h"

struct hashes {
    uint64_t seed;
    long rounds;
    uint64_t *out;
};

static int hashes_open(const struct bench_loop_setup *setup, void **state)
{
    struct hashes *hashes = *state = setup->alloc(setup, sizeof *hashes);
    uint64_t *out = setup->output(setup, setup->items * sizeof *out);
    if (!hashes || !out)
        return ENOMEM;
    *hashes = (struct hashes){.seed = setup->seed, .rounds = setup->params[0], .out = out};
    return 0;
}

/* This is the code to be measured. */
static void hashes_run(void *state, size_t first, size_t end, int worker)
{
    const struct hashes hashes = *(struct hashes *)state;
    (void)worker;
    for (size_t item = first; item < end; item++) {
        uint64_t hash = hashes.seed + item;
        for (long round = 0; round < hashes.rounds; round++)
            hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15;
        hashes.out[item] = hash;
    }
}

const struct bench_loop sudoku_bench_loop = {
    .version = BENCH_LOOP_VERSION,
    .name = "hashes",
    .summary = "hashes each item over and over",
    .flags = BENCH_LOOP_PROCESSES,
    .items = 10000,
    .params = (const struct bench_loop_param[]){{"rounds", "of hashing for each item", 16}, {0}},
    .open = hashes_open,
    .run = hashes_run,
};
