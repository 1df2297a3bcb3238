/* From a validator's answers to what it passed, and to its likely mistakes. */
#ifndef GRADER_ASSESS_H
#define GRADER_ASSESS_H

#include "grader/grading.h"

/* One thing that a program passes or fails: a kind of case, or --expect-threads. */
struct criterion {
    const char *name, *summary;
    bool passed;
    int cases, right;
    const struct grade_case *example; /* a case that failed, or NULL */
    char *mistake; /* sentences; NULL if it passed, did not run, or failed for the common cause */
};

struct assessment {
    bool passed;
    struct criterion criteria[KIND_COUNT + 1];
    int count;
    /* A program that never tells two grids apart passes no kind, and all fail for this one cause.
     * Its mistake is NULL for any other program. */
    struct criterion common;
};

/* The result points into `grading`. */
struct assessment assess(const struct grading *grading);
void assessment_free(struct assessment *assessment);

/* Such as "rows 4 and 5, and box 6", for a set of units. The caller frees it. */
char *name_units(uint32_t units);

#endif
