/* A loop whose speed is limited by the CPU. It hashes each item's number over and over.
 *
 *     cc -O2 -shared -fPIC -Iworkloads -o mine.so examples/loop.c
 *     ./bench --workload=./mine.so --items 100,10000 --param rounds=1,8
 */
#include <errno.h>
#include <string.h>

#include "loop.h"

struct hashes {
    const struct bench_loop_setup *setup;
    uint64_t *actual, *expected;
};

/* This is the code to be measured. Put your own in its place. */
static void hash_items(uint64_t *out, size_t first, size_t end, long rounds)
{
    for (size_t item = first; item < end; item++) {
        uint64_t hash = item + 1;
        for (long round = 0; round < rounds; round++)
            hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15;
        out[item] = hash;
    }
}

static int hashes_open(const struct bench_loop_setup *setup, void **state)
{
    struct hashes *hashes = *state = setup->alloc(setup, sizeof *hashes);
    uint64_t *actual = setup->alloc(setup, setup->items * sizeof *actual);
    uint64_t *expected = setup->alloc(setup, setup->items * sizeof *expected);
    if (!hashes || !actual || !expected)
        return ENOMEM;
    *hashes = (struct hashes){.setup = setup, .actual = actual, .expected = expected};
    hash_items(expected, 0, setup->items, setup->params[0]);
    return 0;
}

static void hashes_reset(void *state)
{
    struct hashes *hashes = state;
    /* A hash that the run fails to write will then be wrong. */
    memset(hashes->actual, 0, hashes->setup->items * sizeof *hashes->actual);
}

static void hashes_run(void *state, size_t first, size_t end, int worker)
{
    struct hashes *hashes = state;
    (void)worker;
    hash_items(hashes->actual, first, end, hashes->setup->params[0]);
}

static const char *hashes_verify(void *state)
{
    struct hashes *hashes = state;
    return memcmp(hashes->actual, hashes->expected, hashes->setup->items * sizeof *hashes->actual)
               ? "a hash is wrong"
               : NULL;
}

const struct bench_loop sudoku_bench_loop = {
    .version = BENCH_LOOP_VERSION,
    .name = "hashes",
    .summary = "hashes each item's number over and over",
    .flags = BENCH_LOOP_PROCESSES,
    .items = 10000,
    .params =
        (const struct bench_loop_param[]){{"rounds", "how many times each item is hashed", 16},
                                          {0}},
    .open = hashes_open,
    .reset = hashes_reset,
    .run = hashes_run,
    .verify = hashes_verify,
};
