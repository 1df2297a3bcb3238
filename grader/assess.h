/* Decides, from a validator's answers, which criteria it passed and why it failed the others. */
#ifndef GRADER_ASSESS_H
#define GRADER_ASSESS_H

#include "grader/grading.h"

enum failure_reason {
    FAILURE_NONE,         /* the criterion passed, or none of its cases ran */
    FAILURE_SAME_RESULT,  /* the program never told two grids apart, which fails every kind */
    FAILURE_WRONG_RESULT, /* a case of this kind had the wrong result */
    FAILURE_THREADS_NOT_SEEN,
    FAILURE_THREAD_COUNT,
    FAILURE_JOINS_ONE_BY_ONE,
};

/* One thing that a program passes or fails: a kind of case, or the expected number of threads. */
struct criterion {
    const char *name, *summary;
    bool passed;
    int cases, right; /* how many cases ran, and how many of them had the right result */
    enum failure_reason reason;
    const struct grade_case *example; /* a case that shows the failure, or NULL */
};

struct assessment {
    bool passed; /* whether every criterion passed */
    struct criterion
        criteria[KIND_COUNT + 1]; /* one for each kind, then the threads if asked for */
    int count;
};

/* Assesses a grading in which at least one case ran. The result points into `grading`. */
struct assessment assess(const struct grading *grading);

#endif
