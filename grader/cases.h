/* The grids on which a validator is tried. All are 9x9. */
#ifndef GRADER_CASES_H
#define GRADER_CASES_H

#include "grader/answer.h"
#include "grader/preload/record.h"
#include "libsudoku/grid.h"
#include "libsudoku/random.h"

enum { GRADE_SIZE = 9, GRADE_BOX_SIDE = 3 };

/* In the order in which they run. KIND_RANGE is last: it is the likeliest to hang a program that is
 * otherwise right, and hanging ends the grading. */
enum case_kind {
    KIND_VALID,
    KIND_ROWS,
    KIND_COLUMNS,
    KIND_BOXES,
    KIND_DIAGONAL,
    KIND_SUMS,
    KIND_SINGLE,
    KIND_REPEAT,
    KIND_RANGE,
    KIND_COUNT
};

struct grade_case {
    enum case_kind kind;
    struct sudoku_grid grid;
    uint32_t invalid_units; /* a bit for each unit; none in a valid grid */
    enum delay delay;
    struct program_answer answer; /* once it has run */
};

/* Start from {0}. */
struct case_list {
    struct grade_case *cases;
    int count;
    bool one_digit_values; /* leaves out the grids that hold 10 or a negative number */
};

/* Such as "rows", and "only rows are invalid". */
const char *kind_name(enum case_kind kind);
const char *kind_summary(enum case_kind kind);

/* Adds the cases of one kind. All that the list holds must have run: some cases are added only if
 * earlier ones were answered rightly, so that one mistake does not fail kinds that are not about
 * it. The grids of the other cases depend on nothing but the seed. */
void cases_add(struct case_list *list, enum case_kind kind, uint64_t seed);

/* Frees the cases from `first` on; from 0, the list too. */
void cases_drop(struct case_list *list, int first);

/* The first case of a kind that passed, or that failed; NULL if there is none. */
const struct grade_case *cases_find(const struct case_list *list, enum case_kind kind, bool passed);

static inline enum outcome expected_outcome(const struct grade_case *item)
{
    return item->invalid_units ? OUTCOME_INVALID : OUTCOME_VALID;
}

static inline bool case_passed(const struct grade_case *item)
{
    return item->answer.outcome == expected_outcome(item);
}

#endif
