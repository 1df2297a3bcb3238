/* A case is one thing to measure: a strategy, an input, and a value on each axis. */
#ifndef HARNESS_CASE_H
#define HARNESS_CASE_H

#include <stdbool.h>
#include <stddef.h>

#include "harness/base/text.h"

/* In the order of their CSV columns. */
enum axis {
    AXIS_WORKLOAD,
    AXIS_SIZE,
    AXIS_INVALID,
    AXIS_CANCEL,
    AXIS_PERMITS,
    AXIS_SOLVER,
    AXIS_DIFFICULTY,
    AXIS_BATCH,
    AXIS_KERNEL,
    AXIS_TASKS,
    AXIS_GRAIN,
    AXIS_THREADS,
    AXIS_PIN,
    AXIS_SCHEDULE,
    AXIS_WAIT,
    AXIS_GAP,
    AXIS_COUNT
};

enum workload { WORKLOAD_CHECK, WORKLOAD_REPAIR, WORKLOAD_SOLVE, WORKLOAD_EMPTY };

enum { NOT_APPLICABLE = -1, DEPENDS = -2, MAX_STRATEGY_NAME = 1024 };

/* The `input` of grids with the default kinds of error. */
#define DEFAULT_ERRORS "swap+range+digit"

struct axis_info {
    const char *option, *column, *value, *help;
    const char *const *choices; /* NULL for a number */
    int least, most;
    int fallback;    /* the default, or DEPENDS: see axis_default */
    bool of_workers; /* it changes how the work is run, and not the work */
};

extern const struct axis_info axes[AXIS_COUNT];

struct bench_case {
    int axis[AXIS_COUNT];             /* AXIS_THREADS holds the workers that it really has */
    bool default_threads;             /* which is what it has when --threads is not given */
    char strategy[MAX_STRATEGY_NAME]; /* a built-in one's own name, or a plug-in's path */
    char input[320];                  /* a file's name and hash, or the generator's error kinds */
};

/* The default on any axis but AXIS_THREADS, given the axes before it. */
int axis_default(const struct bench_case *asked, enum axis axis);

/* Whether the axis is at its default, or does not apply. */
bool case_has_default(const struct bench_case *asked, enum axis axis);

/* "" where the axis does not apply. */
struct phrase axis_phrase(enum axis axis, int value);

bool case_same_work(const struct bench_case *a, const struct bench_case *b);
bool case_equal(const struct bench_case *a, const struct bench_case *b);

/* The caller frees these, which are safe to show. The title words the work, "check, 9x9, 3
 * invalid"; the label the workers, "pool pin=none"; and the name says all, "check/pool/size:9/...".
 */
char *case_title(const struct bench_case *asked);
char *case_label(const struct bench_case *asked);
char *case_name(const struct bench_case *asked);

#endif
