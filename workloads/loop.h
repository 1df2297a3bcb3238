/* The contract for a loop of your own, which the benchmark then times under every strategy. One run
 * does the same as the calls below, except that the items are cut into ranges, and workers process
 * those ranges in any order and at the same time:
 *
 *     reset(state);                      untimed, and optional
 *     run(state, 0, setup->items, 0);    timed
 *     finish(state);                     timed, and optional
 *     verify(state);                     untimed, and optional if `open` asks for `output`
 *
 * A plug-in, in C11 or C++17, defines one `const struct bench_loop sudoku_bench_loop`. Every hook
 * but `run` is called on the main thread. `open` may be called more than once, to make independent
 * states, so keep what a run writes in the state, and not in globals.
 *
 * Each thread has floating-point modes of its own, such as its rounding and flush-to-zero. A loop
 * that needs other modes than the usual ones must therefore set them inside `run`, and restore them
 * before it returns. Modes that `open` sets would reach only some of the workers.
 *
 * The harness pauses the process between runs, with SIGSTOP. When it goes on, a thread that was
 * waiting in `epoll_wait`, `sigtimedwait` or the like gets EINTR, even with no signal handler.
 *
 * A plug-in that was built against another version of this file is refused, and must be rebuilt. */
#ifndef BENCH_LOOP_H
#define BENCH_LOOP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
extern const struct bench_loop sudoku_bench_loop; /* without this, C++ would not export a const */
#define BENCH_LOOP_OPTIONAL = nullptr /* so that an initialiser may leave a later field out */
#else
#define BENCH_LOOP_OPTIONAL
#endif

enum { BENCH_LOOP_VERSION = 2 };

/* Set this flag if `run` writes only to memory from `alloc` and `output`. Workers may then be
 * processes. */
enum { BENCH_LOOP_PROCESSES = 1 };

/* A parameter of the loop: a number that the user sets with --param NAME=V1,V2. Its name must not
 * contain `=`, `,` or `;`. It has the value `fallback` unless the user sets it. */
struct bench_loop_param {
    const char *name, *help;
    long fallback;
};

struct bench_loop_setup { /* The harness keeps this alive for as long as the state. */
    size_t items;
    int workers; /* how many workers there are; they are numbered from 0 */
    /* A seed for the input. Each state gets another, and every strategy gets the same ones. Make
     * the input from it, or the processor will learn the branches of one input by heart. */
    uint64_t seed;
    const long *params; /* the values of the parameters, in the order of their declaration */
    /* Allocates memory, and is meant to be called from `open`. The memory is zeroed, aligned to a
     * cache line, writable by every worker, and freed by the harness. Returns NULL when there is
     * none left. */
    void *(*alloc)(const struct bench_loop_setup *setup, size_t bytes);
    /* Does what `alloc` does, for memory that a run fills. The harness zeroes it before each run.
     * If the loop has no `verify`, the harness compares these bytes after each run with those that
     * a run on one thread gives, and looks for races in the memory from `alloc`. */
    void *(*output)(const struct bench_loop_setup *setup, size_t bytes)BENCH_LOOP_OPTIONAL;
};

struct bench_loop {
    int version; /* set this to BENCH_LOOP_VERSION */
    const char *name, *summary;
    unsigned flags;
    size_t items;                          /* the default of --items; 0 stands for 1,000 */
    const struct bench_loop_param *params; /* optional; the last entry has a null name */
    /* Makes the input, and sets `*state`, which the other hooks are given. Returns 0 or an errno
     * value. */
    int (*open)(const struct bench_loop_setup *setup, void **state);
    void (*reset)(void *state); /* optional; prepares the state for a run */
    /* Processes the items from `first` up to, but not including, `end`. Ranges never overlap, and
     * no two calls that run at the same time have the same `worker`. */
    void (*run)(void *state, size_t first, size_t end, int worker);
    /* Returns NULL if the last run gave the right answer, and otherwise a text that says what is
     * wrong. */
    const char *(*verify)(void *state);
    void (*close)(void *state); /* optional; releases what did not come from `alloc` */
    /* Optional. Runs after the last range, for example to add up the workers' partial sums. It is
     * timed, since your program will have to do the same. */
    void (*finish)(void *state) BENCH_LOOP_OPTIONAL;
};

#ifdef __cplusplus
}
#endif

#endif
