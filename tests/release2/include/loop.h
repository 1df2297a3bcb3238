/* A loop of your own, for the benchmark to time under every strategy. One run does what this does,
 * with the items cut into ranges that workers take in any order, and at the same time:
 *
 *     reset(state);                      untimed
 *     run(state, 0, setup->items, 0);    timed
 *     verify(state);                     untimed
 *
 * A plug-in, in C11 or C++17, defines one `const struct bench_loop sudoku_bench_loop`. Only `run`
 * is ever called off the main thread. `open` may be called more than once, for independent states,
 * so keep what a run writes in the state, not in globals.
 *
 * These structs grow as those of strategy.h do: only at their ends, with a new version, and a
 * plug-in of an earlier version still loads. */
#ifndef BENCH_LOOP_H
#define BENCH_LOOP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
extern const struct bench_loop sudoku_bench_loop; /* or C++ would not export a const */
#endif

enum { BENCH_LOOP_VERSION = 1 };

/* A flag: `run` writes only memory from `alloc`, so workers may be processes. */
enum { BENCH_LOOP_PROCESSES = 1 };

/* A number that --param NAME=V1,V2 sets. Its name has no `=`, `,` or `;`. */
struct bench_loop_param {
    const char *name, *help;
    long fallback;
};

struct bench_loop_setup { /* outlives the state */
    size_t items;
    int workers;        /* numbered from 0 */
    uint64_t seed;      /* the same for every strategy */
    const long *params; /* in the order declared */
    /* For `open`. The memory is zeroed, aligned to a cache line, writable by every worker, and
     * freed by the harness. NULL when there is none left. */
    void *(*alloc)(const struct bench_loop_setup *setup, size_t bytes);
};

struct bench_loop {
    int version; /* BENCH_LOOP_VERSION */
    const char *name, *summary;
    unsigned flags;
    size_t items;                          /* the default of --items; 0 for 1,000 */
    const struct bench_loop_param *params; /* optional; ended by a null name */
    int (*open)(const struct bench_loop_setup *setup, void **state); /* 0 or an errno value */
    void (*reset)(void *state);                                      /* optional */
    /* Does the items from `first` to before `end`. Ranges never overlap, and no two calls at once
     * have the same `worker`. */
    void (*run)(void *state, size_t first, size_t end, int worker);
    const char *(*verify)(void *state); /* NULL, or what is wrong */
    void (*close)(void *state);         /* optional */
};

#ifdef __cplusplus
}
#endif

#endif
