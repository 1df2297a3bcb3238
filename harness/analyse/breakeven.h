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
 * the axis that the sweep runs along decides which. */
struct finding {
    const struct sweep *sweep;
    struct bench_case asked; /* one of the curve's cases */
    int record;              /* the index of that case in the results */
    int workers;             /* the number of workers that it had, on a size large enough for all */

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
    double first_tried, last_tried; /* the smallest and the largest value that were measured */
    /* These are `at` and `last_tried` as the user sees them. They differ only for METG, which Task
     * Bench defines as the time of a run, multiplied by its CPUs and divided by its tasks. */
    struct estimate shown;
    double shown_tried;
    struct estimate work; /* the time that the baseline takes at the point, in nanoseconds */
    double work_tried;    /* the time that it takes at `last_tried` */
    /* The speed-up or efficiency at a quarter of the point and at four times the point. Only
     * ladder_search measures these. */
    struct estimate quarter, fourfold;
};

struct findings {
    int count;
    int cpus;           /* the number of CPUs that the cases were measured on */
    struct finding *of; /* ordered by sweep, and then by crossing */
};

/* Reads the findings from the sweeps that are `for_breakeven`. The caller frees `of`. */
struct findings findings_of(const struct results *results);

/* Does the same for a report, which also uses the other sweeps that have crossings. A stored file
 * does not say which conditions its user chose, so this reads a user's loop under all of them, and
 * the built-in work with any gap and any busy processes. */
struct findings findings_of_catalogue(const struct results *catalogue);

/* Returns whether the checks on either side confirm a break-even point. The whole interval must be
 * below the crossing's level at a quarter of the point, and above it at four times the point. */
bool finding_confirmed(const struct finding *finding);

/* Returns whether two findings answer the same question about the same work. */
bool findings_alike(const struct finding *a, const struct finding *b);

/* Returns whether no earlier finding is like this one. Each group is reported once, by its first.
 */
bool finding_is_first_of_its_kind(const struct findings *findings, const struct finding *finding);

/* Adds what the finding holds for: any way of sharing, idle gap and busy processes. */
void finding_add_conditions(char **text, const struct finding *finding);

/* Words the interval of a break-even point, whose ends have the words `low` and `high`. */
struct phrase point_interval(struct estimate point, struct phrase low, struct phrase high);

/* Prints one table for each question, with a row for each strategy. */
void findings_print(FILE *out, const struct findings *findings, enum table_style style);

/* Writes NAME.breakeven.csv, which docs/results.md describes. */
void findings_write_csv(FILE *out, const struct findings *findings, const struct schema *schema);

#endif
