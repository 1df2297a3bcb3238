/* Finds what each strategy costs and from what size of work it pays, and reports that as tables and
 * as CSV. It reads cases that are already measured; ladder.h chooses which to measure, and
 * conclusions.h puts the findings into sentences. Any figure that was not measured is NAN. */
#ifndef HARNESS_BREAKEVEN_H
#define HARNESS_BREAKEVEN_H

#include "harness/analyse/curve.h"
#include "support/table.h"

/* The axes that `breakeven` takes as options, beside those of its workloads. The list ends with
 * NULL. */
extern const struct axis *const breakeven_conditions[];

/* A finding is what one curve shows. Only one of the three groups of fields below is filled in, and
 * the axis that the sweep runs along decides which. An array of findings is ordered by sweep and
 * then by crossing, and ends with one that has no sweep. */
struct finding {
    const struct sweep *sweep;
    struct bench_case asked; /* what the curve's cases have in common */
    int record;              /* the index of one of those cases in the results */
    int workers; /* the number of workers that they had, on a size large enough for all */

    /* These texts are interned. The findings of a sweep that share a title are a group: they answer
     * the same question about the same work, and are reported together. */
    const char *title;
    const char *conditions; /* what it holds for, as in ", after 10 ms idle"; often empty */
    const char *strategy;   /* as strategy_in_words gives it */

    /* A sweep along the gap gives the fixed costs. */
    struct estimate hot;  /* the time of a run with no gap before it */
    struct estimate cold; /* the time of a run after the longest gap */
    int gap_us;           /* the length of that gap, or 0 if none was measured */

    /* A sweep along the threads gives the best number of them. */
    double best_threads;
    struct estimate best_speedup;

    /* A sweep along any other axis gives a break-even point. Otherwise `crossing` is NULL. */
    const struct crossing *crossing;
    struct estimate at; /* the point on the axis, as curve_crossing returns it */
    /* Whether the point was found from too few trials for an interval, as `advise` finds it, and no
     * size that does have an interval casts doubt on it. */
    bool is_rough;
    bool is_over_quota; /* whether a CPU quota prevents a verdict on the point */
    /* Whether the point says from how much work threads pay. That takes a curve of speed-ups, with
     * several sizes, on several CPUs. */
    bool gives_size;
    double first_tried, last_tried; /* the smallest and the largest value that were measured */
    /* These are `at` and `last_tried` as the user sees them. They differ only for METG, which Task
     * Bench defines as the time of a run, multiplied by its CPUs and divided by its tasks. */
    struct estimate shown;
    double shown_tried;
    struct estimate work; /* the time that the baseline takes at the point, in nanoseconds */
    /* The baseline's time from which the first run of a process pays, with its start-up. It is
     * INFINITY if no size did. */
    double work_once;
    double work_tried; /* the time that it takes at `last_tried` */
    /* The speed-up or efficiency at a quarter of the point and at four times the point. Only
     * ladder_search measures these. */
    struct estimate quarter, fourfold;
};

/* Reads the findings from the sweeps that are `for_breakeven`. The caller frees the array. */
struct finding *findings_of(const struct results *results);

/* Does the same for a report, which also uses the other sweeps that have crossings. It reads
 * break-even points under whichever conditions they were measured in. */
struct finding *findings_of_catalogue(const struct results *catalogue);

/* Returns whether the checks on either side confirm a break-even point. The whole interval must be
 * below the crossing's level at a quarter of the point, and above it at four times the point. */
bool finding_confirmed(const struct finding *finding);

/* Returns a new array of the group that begins with `first`, which points into `findings`.
 * The array is empty if the group begins earlier, so that each group is met only once. */
struct finding *findings_group(const struct finding *findings, const struct finding *first);

/* Words the interval of a break-even point, whose ends have the words `low` and `high`. */
struct phrase point_interval(struct estimate point, struct phrase low, struct phrase high);

/* Prints one table for each question, with a row for each strategy. */
void findings_print(FILE *out, const struct finding *findings, enum table_style style);

/* Writes NAME.breakeven.csv, which docs/results.md describes. */
void findings_write_csv(FILE *out, const struct finding *findings, const struct schema *schema);

#endif
