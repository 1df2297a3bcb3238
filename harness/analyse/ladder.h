/* The one search for the size of work from which a strategy pays. It has two stages:
 *
 * 1. It measures a ladder of sizes, each four times the last. It goes down from the first size
 * while the strategy wins there, and up until the strategy has won.
 *
 * 2. It measures once more at the point that the ladder suggests, which gives the final point.
 *
 * `bench breakeven` then measures at a quarter of that point and at four times it. This only checks
 * the point, and does not move it.
 *
 * The functions that return int give an exit status. */
#ifndef HARNESS_LADDER_H
#define HARNESS_LADDER_H

#include "harness/analyse/breakeven.h"
#include "harness/experiment/request.h"

/* Measures the cases that were added since its last call. This is experiment_run, except in tests.
 */
typedef int measure_function(struct experiment *experiment);

/* Adds `asked` under the plan of case `like`, unless it is already waiting to be measured. */
void search_add_case(struct experiment *experiment, int like, const struct bench_case *asked);

/* Measures the cases that are waiting, if there are any, while the progress bar shows `stage`. */
int search_measure(struct experiment *experiment, measure_function *measure, const char *stage);

/* Describes the search for one point. */
struct ladder {
    /* The index of the case at the first size. The caller adds it and its baseline, and the other
     * sizes are measured under the same two plans. */
    int start;
    int since; /* the index of the first case that counts as a size of the ladder */
    const struct axis *axis;
    enum measure measure; /* The strategy wins at a size if this measure is above `level`. */
    double level;
    int wins;   /* how many sizes in a row it must win at, the last of them beyond its interval */
    int chunks; /* if not 0, each size is cut into this many chunks */
    double least, most;    /* the limits of the sizes */
    double longest_run_ns; /* no larger size is tried once the baseline takes longer than this */
};

/* Gives a case the chunk size that cuts its items into `chunks`, unless that is 0. */
void case_cut_into(struct bench_case *asked, int chunks);

/* Carries out both stages for `count` ladders together. A ladder ends at a size that fails. */
int ladders_climb(struct experiment *experiment, measure_function *measure,
                  const struct ladder *ladders, int count, const char *stage);

/* What a ladder has found. */
struct break_even {
    struct estimate at; /* as curve_crossing returns it, or NO_ESTIMATE if that is not known */
    double tried;       /* the largest size that was measured */
    bool is_over_quota; /* whether a CPU quota is the reason that the point is not known */
};

struct break_even ladder_point(const struct results *results, const struct ladder *ladder);

/* Raises `*size` to the nearest size at which the strategy was measured to be clearly faster than
 * the baseline, and measures a few more sizes if none is near. It stays as it is if there is none.
 * An interpolated point is too small where the gain comes in steps, as with a few heavy items. */
int ladder_confirm(struct experiment *experiment, measure_function *measure,
                   const struct ladder *ladder, double *size);

/* Adds the first cases of every `for_breakeven` sweep that the requested workloads have. */
int ladder_begin(struct experiment *experiment, struct request *request);

/* Measures the cases of ladder_begin, and then all the others that `bench breakeven` needs. It sets
 * `*findings`, which the caller frees, even after an interruption. */
int ladder_search(struct experiment *experiment, measure_function *measure,
                  struct finding **findings);

#endif
