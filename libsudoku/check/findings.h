/* The two steps of sudoku_check_unit, for a caller that takes them one at a time: a quick test, and
 * then the search for findings. This header is not installed. */
#ifndef SUDOKU_CHECK_FINDINGS_H
#define SUDOKU_CHECK_FINDINGS_H

#include "libsudoku/check.h"

/* Returns whether nine cells hold the digits 1 to 9. The cells are three groups of three: `step`
 * apart within a group, and `group_step` from one group to the next. */
static inline bool sudoku_nine_cells_are_valid(const uint8_t *first, int step, int group_step)
{
    unsigned seen = 0;
#pragma GCC unroll 9
    for (int i = 0; i < 9; i++)
        seen |= 1U << (first[i / 3 * group_step + i % 3 * step] & 31);
    return seen == 0x3fe; /* bits 1 to 9 */
}

/* Gives the same answer as sudoku_unit_is_plainly_valid for a 9x9 grid. `first` is
 * the first cell of unit number `unit`. The other cells lie at fixed distances from it, which saves
 * looking each one up. */
static inline bool sudoku_unit_of_nine_is_valid(const uint8_t *first, int unit)
{
    return unit < 9    ? sudoku_nine_cells_are_valid(first, 1, 3)
           : unit < 18 ? sudoku_nine_cells_are_valid(first, 9, 27)
                       : sudoku_nine_cells_are_valid(first, 1, 9);
}

/* Gives the same results as sudoku_check_unit, but does not start with the quick test. It is for a
 * caller that has already seen that test fail. */
int sudoku_list_findings(const struct sudoku_grid *grid, const uint16_t *unit, bool partial,
                         struct sudoku_finding *findings, uint16_t *cells);

#endif
