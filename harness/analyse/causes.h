/* The rules that name why a parallel run is slow or wrong, and the words for each cause. They read
 * only a struct evidence, which diagnose.c fills in by measuring. docs/causes.md has the method. */
#ifndef HARNESS_CAUSES_H
#define HARNESS_CAUSES_H

#include "harness/results/results.h"

enum cause {
    CAUSE_BLOCKING,
    CAUSE_NO_WORK,
    CAUSE_INNER_THREADS,
    CAUSE_ORDER,
    CAUSE_RACE,
    CAUSE_FALSE_SHARING,
    CAUSE_SHARED_DATA,
    CAUSE_PROCESS_WIDE,
    CAUSE_PAGE_FAULTS,
    CAUSE_HARDWARE,
    CAUSE_SERIAL,
    CAUSE_IMBALANCE,
    CAUSE_DISPATCH,
    CAUSE_COUNT
};

#define HOW_TO_FIND_A_RACE                                                                         \
    "To find its lines, give the loop's .c or .cpp file to `advise`, which runs ThreadSanitizer."

/* The names in CSV and JSON, such as "false_sharing". */
extern const char *const cause_names[CAUSE_COUNT];

/* The experiments; diagnose.c has a table of what each changes. */
enum test {
    TEST_ALONE,
    TEST_OWN_THREADS,
    TEST_OTHER_SIZE,
    TEST_4X_THREADS,
    TEST_16X_THREADS,
    TEST_64X_THREADS,
    TEST_AS_IS,
    TEST_SLOTS_APART,
    TEST_STATE_EACH,
    TEST_PROCESS_EACH,
    TEST_SMALL_CHUNKS,
    TEST_ONE_THREAD,
    TEST_COUNT
};

enum { TEST_TRIALS = 6 };

/* What one experiment showed. */
struct reading {
    enum { READING_NONE, READING_SKIPPED, READING_WRONG, READING_TAKEN } state;
    int workers, items;
    double cpu_share;                 /* a run's CPU time over its wall time */
    double metrics[MOST_RUN_METRICS]; /* the medians of a probe's metrics */
    struct estimate speedup;          /* over one worker, in the same rounds */
    /* For each round, the workers' summed time in the loop's `run`, over that of one worker. */
    double inflation[TEST_TRIALS];
};

/* All that is known about one case. */
struct evidence {
    const struct record *record, *baseline; /* both summarised */
    int cpus;                               /* how many the case could keep busy */
    int cores; /* how many cores those are, which is the speed-up that it could hope for */
    struct reading of[TEST_COUNT];
};

struct diagnosis {
    int count;
    enum cause causes[CAUSE_COUNT]; /* the weightiest first */
    double weights[CAUSE_COUNT];    /* for each cause, its share of the CPUs' time, or INFINITY */
    /* For each cause, its evidence and its cure. One more text may follow with what else there is
     * to say, such as that a loss has no known cause. The list ends with NULL. */
    char *texts[CAUSE_COUNT + 2];
};

/* Returns the experiments that the evidence so far calls for, as a set of the bits 1 << test. */
unsigned evidence_calls_for(const struct evidence *evidence);

/* Returns whether an experiment would fit in that much memory, going by what the case took. */
bool test_fits_in_memory(const struct evidence *evidence, enum test test, double room_kb);

/* The caller frees the result with diagnosis_free. */
struct diagnosis diagnosis_of(const struct evidence *evidence);
void diagnosis_free(struct diagnosis *diagnosis);

#endif
