/* Decides, from a validator's answers, which criteria it passed and why it failed the others. */
#ifndef GRADER_ASSESS_H
#define GRADER_ASSESS_H

#include "grader/grading.h"

enum failure_reason {
    FAILURE_NONE, /* the criterion passed, or could not be judged */
    /* With one of the next four, the program could not be judged at all, and is not marked. */
    FAILURE_NOT_BUILT,      /* the submission gave no usable build, or several */
    FAILURE_GRID_NOT_READ,  /* the program does not read the grid */
    FAILURE_SAME_RESULT,    /* it never told two grids apart */
    FAILURE_NOT_UNDERSTOOD, /* it seems to read another layout, or to answer in other words */
    FAILURE_WRONG_RESULT,   /* a case of this kind had the wrong result */
    FAILURE_THREAD_COUNT,
    FAILURE_JOINS_ONE_BY_ONE,
    FAILURE_JOINS_MOST_AS_MADE,
    FAILURE_RACE,
    FAILURE_MEMORY,
};

/* One thing that a program passes or fails: a kind of case, its threads, or having no race or
 * memory fault. */
struct criterion {
    const char *name, *summary;
    bool passed;
    const char
        *unjudged;    /* why it could not be judged, or NULL; it then neither passes nor fails */
    int cases, right; /* how many cases ran, and how many of them had the right result */
    enum failure_reason reason;
    const struct grade_case *example; /* a case that shows the failure, or NULL */
};

struct assessment {
    bool marked; /* If this is false, the first criterion has the reason. */
    bool passed; /* whether it is marked, and passed every criterion that was judged */
    /* There is one for each kind, then the threads if asked for, and races and memory for a
     * submission. */
    struct criterion criteria[KIND_COUNT + 3];
    int count;
    const struct grade_case *same_result; /* a failed case, if all cases had the same result */
    int points, out_of;                   /* how many criteria passed, and how many count */
};

/* Assesses a grading. The result points into `grading`. */
struct assessment assess(const struct grading *grading);

/* Returns whether a reason concerns the whole program, and so is explained only once. */
static inline bool is_shared_failure(enum failure_reason reason)
{
    return reason >= FAILURE_NOT_BUILT && reason <= FAILURE_NOT_UNDERSTOOD;
}

/* If the program does not read its grids, returns a case that shows it, and otherwise NULL. */
const struct grade_case *find_unread_case(const struct grading *grading);

/* Returns a number that is higher for the program of a submission that is more likely to be the
 * work handed in. The project is about threads, so making some counts most, and then reading the
 * grid. A better mark does not count. */
int rank_program(const struct grading *grading);

/* Returns whether two programs get the same mark, or both get none. */
bool have_same_mark(const struct grading *a, const struct grading *b);

#endif
