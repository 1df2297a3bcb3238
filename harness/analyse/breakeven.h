/* Finds what each strategy costs and from what size of work it pays, and reports that as tables, as
 * CSV and as advice. It reads cases that are already measured; ladder.h chooses which to measure.
 * Any figure that was not measured is NAN. */
#ifndef HARNESS_BREAKEVEN_H
#define HARNESS_BREAKEVEN_H

#include "harness/analyse/curve.h"
#include "harness/base/table.h"

/* The axes that `breakeven` takes as options, beside those of its workloads. The list ends with
 * NULL. */
extern const struct axis *const breakeven_conditions[];

/* A finding is what one curve shows. Only one of the three groups of fields below is filled in, and
 * the axis that the sweep runs along decides which. */
struct finding {
    const struct sweep *sweep;
    struct bench_case asked; /* one of the curve's cases */
    int record;              /* the index of that case in the results */
    int workers;             /* the number of workers that the case had */

    /* A sweep along the gap gives the fixed costs. */
    struct estimate hot;  /* the time of a run with no gap before it */
    struct estimate cold; /* the time of a run after the longest gap */
    double gap_ns;        /* the length of that gap */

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

/* Reads the findings from all the sweeps that are `for_breakeven` or have crossings. The caller
 * frees `of`. */
struct findings findings_of(const struct results *results);

/* Does the same for a report. A stored file does not say which conditions its user chose, so this
 * reads a user's loop under all of them. */
struct findings findings_of_catalogue(const struct results *catalogue);

/* Returns whether the checks on either side confirm a break-even point. The whole interval must be
 * below the crossing's level at a quarter of the point, and above it at four times the point. */
bool finding_confirmed(const struct finding *finding);

/* Prints one table for each question, with a row for each strategy. */
void findings_print(FILE *out, const struct findings *findings, enum table_style style);

/* Prints an HTML table of the work in a run from which each strategy pays, for each piece of work
 * that answers the question. */
void findings_print_work(FILE *out, const struct findings *findings, enum question question);

/* Writes NAME.breakeven.csv, which docs/results.md describes. */
void findings_write_csv(FILE *out, const struct findings *findings, const struct schema *schema);

/* Each advice_on function returns a sentence or two, which the caller frees. Unless it says
 * otherwise, it returns NULL if too little was measured. */

/* Says what it costs to make new threads for a run. */
char *advice_on_new_threads(const struct findings *findings);

/* Says what a run on a pool costs, with and without an idle gap before it. */
char *advice_on_pools(const struct findings *findings);

/* Which two strategies a sentence names, out of all that were measured. */
enum naming {
    NAME_FAMILIAR, /* the one that is advised, and one that makes new threads */
    NAME_EXTREMES, /* the first and the last to pay */
};

/* Says from how much work threads pay. It covers `first`, and all the later findings about the same
 * question and work. Returns NULL if `first` is not a break-even point of a speed-up, if only one
 * size was measured, or if an earlier finding's sentence covers it. */
char *advice_on_size(const struct findings *findings, const struct finding *first,
                     enum naming naming);

/* Says what to use, or else why that cannot be said. It never returns NULL. */
char *advice_on_choice(const struct findings *findings);

/* Prints `text`, which may be NULL, as an item of a list, and frees it. Returns whether there was
 * anything to print. */
bool put_advice(FILE *out, enum table_style style, char *text);

/* Prints the advice, as a list of a few sentences. */
void advice_print(FILE *out, const struct findings *findings, enum table_style style);

#endif
