/* The memory that ./sudoku grade shares with the library that it preloads into a program. */
#ifndef GRADER_PRELOAD_COUNTERS_H
#define GRADER_PRELOAD_COUNTERS_H

#include <stdatomic.h>
#include <stdint.h>

/* This environment variable holds the path of the file that the library maps. */
#define COUNTERS_VARIABLE "SUDOKU_GRADE_RECORD"

/* How the library delays the start of each thread, to expose a program that does not wait for it.
 */
enum delay {
    DELAY_NONE,
    /* Each thread starts up to RANDOM_DELAY_NS late, by an amount that the seed decides. */
    DELAY_RANDOM,
    /* After that delay, each thread also waits until the program tries to join it. All waiting ends
       JOIN_WAIT_NS after the first thread was made. */
    DELAY_UNTIL_JOIN,
};

enum { RANDOM_DELAY_NS = 3000000, JOIN_WAIT_NS = 100000000 };

enum thread_feature { FEATURE_MUTEX, FEATURE_SEMAPHORE, FEATURE_CANCELLATION, FEATURE_COUNT };

struct thread_counters {
    /* The grader writes these before each case. */
    enum delay delay;
    uint64_t seed;

    /* Any thread of any process of the program may write these. */
    atomic_int loaded; /* set when the library has mapped this memory */
    atomic_int made, unjoined;
    atomic_int at_once; /* the highest value that `unjoined` has had */
    atomic_int used[FEATURE_COUNT];
};

#endif
