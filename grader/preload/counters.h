/* The memory that ./sudoku grade shares with the library that it preloads into a program. */
#ifndef GRADER_PRELOAD_COUNTERS_H
#define GRADER_PRELOAD_COUNTERS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* This environment variable holds the path of the file that the library maps. */
#define COUNTERS_VARIABLE "SUDOKU_GRADE_COUNTERS"

/* The file that holds the grid, and for which {} stands. Its name is short because many students'
 * programs copy it into a small buffer. */
#define GRID_FILE "grid.txt"

#define SUPPLY_ANY_FILE "*"

/* How the library steers the start of each thread. Except under DELAY_NONE, threads start one at a
 * time: each runs until it ends or blocks, or for TURN_CPU_NS, before the next one starts. So even
 * a program with a race gives the same answer in every run. */
enum delay {
    DELAY_NONE,
    /* Each thread starts at once, and it is its creator that waits for the end of that turn. */
    DELAY_CREATOR,
    /* Each thread starts up to RANDOM_DELAY_NS late, by an amount that the seed decides. That
       exposes a program that does not wait for it. */
    DELAY_RANDOM,
    /* After that delay, each thread also waits until the program tries to join it. All waiting ends
       JOIN_WAIT_NS after the first thread was made. */
    DELAY_UNTIL_JOIN,
};

enum { RANDOM_DELAY_NS = 3000000, JOIN_WAIT_NS = 100000000, TURN_CPU_NS = 3000000 };
enum { MISSING_FILE_BYTES = 200 };

enum thread_feature { FEATURE_MUTEX, FEATURE_SEMAPHORE, FEATURE_CANCELLATION, FEATURE_COUNT };

struct thread_counters {
    /* The grader writes these before each case. */
    enum delay delay;
    uint64_t seed;
    bool is_sanitized; /* A sanitizer makes a thread slower, so its turn is then ten times as long.
                        */
    /* GRID_FILE is opened in place of the missing file that has this name, or of any. */
    char supplied[MISSING_FILE_BYTES];

    /* Any thread of any process of the program may write these. */
    atomic_int loaded;   /* how many programs the library has mapped this memory in */
    atomic_int executed; /* how many programs those have started, as a script does */
    atomic_int made, unjoined;
    atomic_int at_once;     /* the highest value that `unjoined` has had */
    atomic_int first_phase; /* the value of `made` when `unjoined` first fell to 0 */
    /* Threads whose creator joined them before it made or joined another. */
    atomic_int joined_as_made;
    atomic_int openmp_made; /* threads that an OpenMP runtime made; they are not in `made` */
    atomic_int interpreted; /* set if Python or Java made a thread */
    /* Set if a thread was given the same pointer as one that had not started yet, and the bytes
     * there had changed in between. */
    atomic_int argument_changed;
    atomic_int used[FEATURE_COUNT];
    char missing_file[MISSING_FILE_BYTES]; /* the last file that it tried in vain to read, or "" */
};

#endif
