/* Makes the test cases: the 9x9 grids on which a validator is tried. */
#ifndef GRADER_CASES_H
#define GRADER_CASES_H

#include "grader/answer.h"
#include "grader/preload/counters.h"
#include "libsudoku/grid.h"
#include "libsudoku/random.h"

enum { GRADE_SIZE = 9, GRADE_BOX_SIDE = 3 };

/* The kinds of case, in the order in which they run. KIND_RANGE is last because it is the likeliest
 * to hang a program that is otherwise right, and a few hangs end the grading. */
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

/* How much of its grid a program read. Opening the grid's file counts as reading all of it. */
enum grid_use { GRID_READ, GRID_PARTLY_READ, GRID_NOT_READ };

struct grade_case {
    enum case_kind kind;
    struct sudoku_grid grid;
    uint32_t invalid_units; /* one bit for each invalid row, column and box, in that order */
    enum delay delay;
    /* The rest is set once the case has run. */
    struct program_answer answer;
    enum grid_use grid_use;
    int64_t ns;
};

/* Initialise a list with {0}, and free it with cases_drop. */
struct case_list {
    struct grade_case *cases;
    int count;
    bool one_digit_values; /* whether to leave out grids that hold 10 or a negative number */
};

/* These return a kind's name, such as "rows", and its summary, such as "only rows are invalid". */
const char *kind_name(enum case_kind kind);
const char *kind_summary(enum case_kind kind);

/* Adds the cases of one kind. Every case that is already in the list must have run, because some
 * new cases are added only if earlier ones were answered correctly. That keeps one mistake from
 * failing kinds that test something else. All other grids depend only on the seed. */
void cases_add(struct case_list *list, enum case_kind kind, uint64_t seed);

/* Adds six grids that are not among those of any kind. They are valid and invalid in turn. The last
 * has one wrong cell, and the other invalid ones have a wrong cell in every row, column and box. */
void cases_add_trials(struct case_list *list, uint64_t seed);

/* Adds a repeat of every grid that was answered correctly and has only rows, only columns or only
 * boxes invalid, with each thread held back until it is joined. If several threads then do the same
 * job, one of these grids shows which job was left undone. */
void cases_add_held_repeats(struct case_list *list);

/* Frees the cases from index `first` onward. If `first` is 0, it frees the list's array too. */
void cases_drop(struct case_list *list, int first);

/* Returns the first case of a kind that passed or, if `passed` is false, that failed. Returns NULL
 * if there is none. */
const struct grade_case *cases_find(const struct case_list *list, enum case_kind kind, bool passed);

static inline enum validator_result expected_result(const struct grade_case *test)
{
    return test->invalid_units ? RESULT_INVALID : RESULT_VALID;
}

static inline bool case_passed(const struct grade_case *test)
{
    return test->answer.result == expected_result(test);
}

#endif
