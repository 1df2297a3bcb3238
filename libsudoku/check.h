/* What is wrong with a grid, unit by unit. */
#ifndef SUDOKU_CHECK_H
#define SUDOKU_CHECK_H

#include "grid.h"

SUDOKU_API_BEGIN

enum sudoku_reason {
    SUDOKU_REASON_REPEAT, /* a digit in range, more than once */
    SUDOKU_REASON_RANGE,  /* a value below 0 or above N */
    SUDOKU_REASON_BLANK,
};

/* One value in one unit, with all its cells there. */
struct sudoku_finding {
    int64_t value; /* as it was typed */
    enum sudoku_reason reason;
    uint16_t first, count; /* its cells, as a run of the `cells` that sudoku_check_unit filled */
};

/* "repeat", "range" or "blank". */
const char *sudoku_reason_name(enum sudoku_reason reason);

/* Fills `cells` with the N cells of each of the 3N units in turn, which spares a check its
 * divisions. */
void sudoku_list_units(struct sudoku_shape shape, uint16_t *cells);

/* The quick test with which sudoku_check_unit starts, for callers that cannot spare a call. True
 * only for a unit that holds each digit once; false says nothing from size 63 up.
 *
 * N cells that cover N digits hold each once. A blank sets bit 0 and an out-of-range cell bit 63,
 * so neither can stand in for a digit. */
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

/* Checks the unit whose N cells `unit` lists, and returns the number of findings. They are ordered
 * by their first cell. `findings` and `cells` have room for N each, and are untouched for a valid
 * unit. With `partial`, a blank is no finding. */
int sudoku_check_unit(const struct sudoku_grid *grid, const uint16_t *unit, bool partial,
                      struct sudoku_finding *findings, uint16_t *cells);

/* Whether no unit has a finding. The cells may hold any bytes. */
bool sudoku_is_valid(struct sudoku_shape shape, const uint8_t *cells, bool partial);

SUDOKU_API_END

#endif
