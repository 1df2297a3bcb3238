/* What the kernels share. Each is one file that is valid as C and as C++. It defines `open_kernel`,
 * `run`, `finish` and ITEMS, and ends with DEFINE_LOOP. It may first define BETWEEN_RUNS as a
 * function that does, untimed, what its program does to the data before each run.
 *
 * Built as C, a kernel is a loop for `bench advise`. plain.cpp includes the same file, and times it
 * with no harness. */
#ifndef BENCHMARKS_KERNEL_H
#define BENCHMARKS_KERNEL_H

#include <errno.h>
#include <string.h>

#include "loop.h"

#define ALLOC(type, count) (type *)setup->alloc(setup, (count) * sizeof(type))
#define OUTPUT(type, count) (type *)setup->output(setup, (count) * sizeof(type))

#ifndef BETWEEN_RUNS
#define BETWEEN_RUNS NULL
#endif

#ifdef __cplusplus
#define DEFINE_LOOP
#else
#define DEFINE_LOOP                                                                                \
    const struct bench_loop sudoku_bench_loop = {.version = BENCH_LOOP_VERSION,                    \
                                                 .items = ITEMS,                                   \
                                                 .open = open_kernel,                              \
                                                 .reset = BETWEEN_RUNS,                            \
                                                 .run = run,                                       \
                                                 .finish = finish};
#endif

/* Returns a number that looks random, and depends only on `x`. */
static inline uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 31 ^ 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 29) * 0xd6e8feb86659fd93;
    return x ^ x >> 32;
}

#endif
