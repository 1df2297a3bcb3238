/* The two steps of sudoku_check_unit, for a caller that takes them one at a time: a quick test, and
 * then the search for findings. This header is not installed. */
#ifndef SUDOKU_CHECK_FINDINGS_H
#define SUDOKU_CHECK_FINDINGS_H

#include "libsudoku/check.h"

/* Gives the same answer as sudoku_unit_is_plainly_valid for a 9x9 grid, whose cells are `values`.
 * It looks each digit's bit up, which takes fewer instructions than a shift does. */
static inline bool sudoku_unit_of_nine_is_valid(const uint8_t *values, const uint16_t *unit)
{
    static const unsigned bit_of[UINT8_MAX + 1] = {0, 1, 2, 4, 8, 16, 32, 64, 128, 256};
    unsigned seen = 0;
#pragma GCC unroll 9
    for (int i = 0; i < 9; i++)
        seen |= bit_of[values[unit[i]]];
    return seen == (1 << 9) - 1;
}

/* Gives the same results as sudoku_check_unit, but does not start with the quick test. It is for a
 * caller that has already seen that test fail. */
int sudoku_list_findings(const struct sudoku_grid *grid, const uint16_t *unit, bool partial,
                         struct sudoku_finding *findings, uint16_t *cells);

#endif
