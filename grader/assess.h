/* Decides, from a validator's answers, which criteria it passed and why it failed the others. */
#ifndef GRADER_ASSESS_H
#define GRADER_ASSESS_H

#include "grader/grading.h"

enum failure_reason {
    FAILURE_NONE,          /* the criterion passed, or none of its cases ran */
    FAILURE_NOT_BUILT,     /* the submission gave no program, which fails every criterion */
    FAILURE_GRID_NOT_READ, /* the program does not read the grid, which fails every kind */
    FAILURE_SAME_RESULT,   /* the program never told two grids apart, which fails every kind */
    FAILURE_WRONG_RESULT,  /* a case of this kind had the wrong result */
    FAILURE_THREADS_NOT_SEEN,
    FAILURE_THREAD_COUNT,
    FAILURE_JOINS_ONE_BY_ONE,
    FAILURE_JOINS_MOST_AS_MADE,
    FAILURE_RACE,
};

/* One thing that a program passes or fails: a kind of case, its threads, or having no race. */
struct criterion {
    const char *name, *summary;
    bool passed;
    bool unjudged;    /* it passed only because it could not be judged */
    int cases, right; /* how many cases ran, and how many of them had the right result */
    enum failure_reason reason;
    const struct grade_case *example; /* a case that shows the failure, or NULL */
};

struct assessment {
    bool passed; /* whether every criterion passed */
    /* There is one for each kind, then the threads if asked for, and races for a submission. */
    struct criterion criteria[KIND_COUNT + 2];
    int count;
    const struct grade_case *same_result; /* a failed case, if all cases had the same result */
    int points;                           /* how many criteria passed */
};

/* Assesses a grading. The result points into `grading`. */
struct assessment assess(const struct grading *grading);

/* Returns whether a reason is a fault of the whole program, and so is explained only once. */
static inline bool is_shared_failure(enum failure_reason reason)
{
    return reason == FAILURE_NOT_BUILT || reason == FAILURE_GRID_NOT_READ ||
           reason == FAILURE_SAME_RESULT;
}

/* If the program does not read its grids, returns a case that shows it, and otherwise NULL. */
const struct grade_case *find_unread_case(const struct grading *grading);

/* Returns whether `a` is the better of two programs in one submission. The project is about
 * threads, so one that makes some and reads its grid beats one that does not. Otherwise the points
 * decide. */
bool is_better(const struct grading *a, const struct grading *b);

#endif
