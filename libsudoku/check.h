/* Finds what is wrong with a grid, unit by unit. */
#ifndef SUDOKU_CHECK_H
#define SUDOKU_CHECK_H

#include "grid.h"

SUDOKU_API_BEGIN

enum sudoku_reason {
    SUDOKU_REASON_REPEAT, /* a digit from 1 to N occurs more than once */
    SUDOKU_REASON_RANGE,  /* a value is below 0 or above N */
    SUDOKU_REASON_BLANK,
};

/* A finding is one wrong value in one unit, together with all the cells of the unit that hold
 * it. */
struct sudoku_finding {
    int64_t value; /* the value as it was typed, even if it is out of range */
    enum sudoku_reason reason;
    /* Its cells are the `count` elements, from index `first`, of the `cells` that sudoku_check_unit
     * filled. */
    uint16_t first, count;
};

/* Returns "repeat", "range" or "blank". */
const char *sudoku_reason_name(enum sudoku_reason reason);

/* Fills `cells`, which has room for 3 * N * N elements, with the N cells of each unit in turn. With
 * this list, a check needs no divisions to find a unit's cells. */
void sudoku_list_units(struct sudoku_shape shape, uint16_t *cells);

/* The quick test with which sudoku_check_unit starts. It is inline, for callers that cannot afford
 * a call. Below size 63, it returns whether the unit holds each digit once. From size 63 up, it
 * always returns false.
 *
 * The test sets one bit for each cell's value. If N cells set the bits of all N digits, then they
 * hold each digit once. A blank sets bit 0 and a value that is out of range sets bit 63, so neither
 * can pass for a digit. */
static inline bool sudoku_unit_is_plainly_valid(const struct sudoku_grid *grid,
                                                const uint16_t *unit)
{
    int size = grid->shape.size;
    uint64_t seen = 0;
    if (size == 9) {
#pragma GCC unroll 9
        for (int i = 0; i < 9; i++)
            seen |= UINT64_C(1) << (grid->cells[unit[i]] & 63);
    } else if (size < 63) {
        for (int i = 0; i < size; i++)
            seen |= UINT64_C(1) << (grid->cells[unit[i]] & 63);
    }
    return size < 63 && seen == (UINT64_C(2) << size) - 2;
}

/* Checks the unit whose N cells are listed in `unit`, and returns the number of findings. The
 * findings are ordered by their first cell. `findings` and `cells` must have room for N elements
 * each, and are not written for a valid unit. If `partial` is true, a blank is not a finding. */
int sudoku_check_unit(const struct sudoku_grid *grid, const uint16_t *unit, bool partial,
                      struct sudoku_finding *findings, uint16_t *cells);

/* Returns whether no unit has a finding. The cells may hold any bytes. */
bool sudoku_is_valid(struct sudoku_shape shape, const uint8_t *cells, bool partial);

SUDOKU_API_END

#endif
