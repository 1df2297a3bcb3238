/* A case is one thing that the user asked to measure: a workload, a strategy, an input, and a value
 * on each axis. What was then measured is kept in a struct record (results.h). */
#ifndef HARNESS_CASE_H
#define HARNESS_CASE_H

#include "harness/results/axis.h"

enum { MOST_OWN_AXES = 8, MOST_CASE_AXES = 16 };

struct workload;

/* Make a case with case_new. */
struct bench_case {
    const struct workload *workload;
    int values[MOST_AXES];        /* by the ID of each axis; use case_get and case_set */
    char workload_name[MAX_NAME]; /* the name of a built-in workload, or the path of a plug-in */
    char strategy[MAX_NAME];      /* the name of a built-in strategy, or the path of a plug-in */
    char input[320];              /* the workload's description of where the input came from */
    char params[MAX_PARAMS_TEXT]; /* a loop's parameters, as name=value, joined by semicolons */
};

/* Returns a case of that workload in which every axis is UNSET. */
struct bench_case case_new(const struct workload *workload, const char *workload_name);

/* Returns the case's axis number `index`. The workload's own axes come first and the common ones
 * next. The index after the last axis gives NULL. */
const struct axis *case_axis(const struct bench_case *asked, int index);

/* Returns the case's value on the axis, or the axis's default if the case has no value. */
int case_get(const struct bench_case *asked, const struct axis *axis);

/* Sets the case's value on the axis. It does nothing if the workload lacks that axis, or it is
 * NULL. */
void case_set(struct bench_case *asked, const struct axis *axis, int value);

/* Returns whether the workload has the axis, and the case has a value on it. */
bool case_has(const struct bench_case *asked, const struct axis *axis);

/* Returns whether case_get would give the axis's default. */
bool case_has_default(const struct bench_case *asked, const struct axis *axis);

/* Returns whether the input is the one that the workload uses when no option changes it. */
bool case_has_usual_input(const struct bench_case *asked);

/* Returns what a trial must know of the case. */
struct trial_case case_for_trial(const struct bench_case *asked);

/* Returns whether the strategy is seq. */
bool case_is_baseline(const struct bench_case *asked);

/* In the four comparisons below, an axis that has no value counts as its default. */

/* Returns whether the cases do the same work, even if they use different strategies or workers. */
bool case_same_work(const struct bench_case *a, const struct bench_case *b);

bool case_equal(const struct bench_case *a, const struct bench_case *b);

/* Returns whether the cases are equal on everything except the axis `ignored`. */
bool case_equal_but(const struct bench_case *a, const struct bench_case *b,
                    const struct axis *ignored);

/* Compares cases for qsort: first by their work, then by strategy, and then by how they are run. */
int case_order(const struct bench_case *a, const struct bench_case *b);

/* The three functions below return escaped text, which the caller frees. The first two leave out
 * the axis `ignored`, which may be NULL. */

/* Describes the work: "check, 9x9, 3 invalid". */
char *case_title(const struct bench_case *asked, const struct axis *ignored);

/* Describes the strategy and its workers: "pool pin=none". */
char *case_label(const struct bench_case *asked, const struct axis *ignored);

/* Names the whole case, with the number of workers that it really had: "check/pool/size:9/...". */
char *case_name(const struct bench_case *asked, int workers);

#endif
