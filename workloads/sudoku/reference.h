/* The reference judges the workloads' answers. It is plain code that shares no logic with what it
 * judges, not even the code that lists the cells of a unit. Each judge returns NULL for a right
 * answer, and otherwise a static text that says what is wrong. */
#ifndef WORKLOADS_SUDOKU_REFERENCE_H
#define WORKLOADS_SUDOKU_REFERENCE_H

#include "workloads/sudoku/repair.h"
#include "workloads/sudoku/solve.h"

/* Returns whether a grid is full and obeys the rules. */
bool reference_is_valid(struct sudoku_shape shape, const uint8_t *cells);

/* Judges the last run of a check: its verdict, each of its findings, and its cancellations. */
const char *reference_judge_check(const struct check *check);

/* Judges the last run of a repair. `most_changes` is the number of changes that are known to be
 * enough, such as the number of errors that were put into a valid grid. */
const char *reference_judge_repair(const struct repair *repair, int most_changes);

/* Judges whether `solution` keeps the clues of `puzzle`, and obeys the rules. */
const char *reference_judge_solution(struct sudoku_shape shape, const uint8_t *puzzle,
                                     const uint8_t *solution);

#endif
