/* A case is what was asked for: a workload, a strategy, an input, and a value on each axis. What
 * then happened belongs to its record. */
#ifndef HARNESS_CASE_H
#define HARNESS_CASE_H

#include "harness/results/axis.h"

enum { MOST_OWN_AXES = 8, MOST_CASE_AXES = 16, MAX_NAME = 1024 };

struct workload;

/* Start from case_new. Only `workload` is a pointer, so the rest can go to another process. */
struct bench_case {
    const struct workload *workload;
    int values[MOST_CASE_AXES];   /* in the order of case_axis; use case_get and case_set */
    char workload_name[MAX_NAME]; /* a built-in one's own name, or a plug-in's path */
    char strategy[MAX_NAME];      /* likewise */
    char input[320];              /* says where the input came from, in the workload's words */
    char params[512];             /* of a plug-in: name=value, joined by semicolons */
};

/* With every axis UNSET. */
struct bench_case case_new(const struct workload *workload, const char *workload_name);

/* The workload's own axes, then the common ones, then NULL. */
const struct axis *case_axis(const struct bench_case *asked, int index);

/* The default, for an axis that has no value. */
int case_get(const struct bench_case *asked, const struct axis *axis);

/* Does nothing for an axis that the workload lacks. */
void case_set(struct bench_case *asked, const struct axis *axis, int value);

bool case_has(const struct bench_case *asked, const struct axis *axis);
bool case_has_default(const struct bench_case *asked, const struct axis *axis);
bool case_has_usual_input(const struct bench_case *asked);
bool case_is_baseline(const struct bench_case *asked);

/* An axis with no value counts as its default. case_order sorts by work, then by strategy, then by
 * how it is run. */
bool case_same_work(const struct bench_case *a, const struct bench_case *b);
bool case_equal(const struct bench_case *a, const struct bench_case *b);
bool case_equal_but(const struct bench_case *a, const struct bench_case *b, const struct axis *but);
int case_order(const struct bench_case *a, const struct bench_case *b);

/* The caller frees these, which are safe to show. The title words the work, "check, 9x9, 3
 * invalid", and the label the workers, "pool pin=none"; neither speaks of `but`, which may be NULL.
 * The name says all, with the workers that the case really had: "check/pool/size:9/...". */
char *case_title(const struct bench_case *asked, const struct axis *but);
char *case_label(const struct bench_case *asked, const struct axis *but);
char *case_name(const struct bench_case *asked, int workers);

#endif
