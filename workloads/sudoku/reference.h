/* Judges answers by plain code that shares no logic with what it judges, not even the geometry of
 * units. Each judge returns NULL for a right answer, or says what is wrong with it. */
#ifndef WORKLOADS_SUDOKU_REFERENCE_H
#define WORKLOADS_SUDOKU_REFERENCE_H

#include "workloads/sudoku/repair.h"
#include "workloads/sudoku/solve.h"

bool reference_is_valid(struct sudoku_shape shape, const uint8_t *cells);

const char *reference_judge_check(const struct check *check);

/* `most_changes` is the distance to a valid grid that is known, such as the one before errors. */
const char *reference_judge_repair(const struct repair *repair, int most_changes);

const char *reference_judge_solution(struct sudoku_shape shape, const uint8_t *puzzle,
                                     const uint8_t *solution);

#endif
