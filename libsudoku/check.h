/* What is wrong with a grid, unit by unit. */
#ifndef SUDOKU_CHECK_H
#define SUDOKU_CHECK_H

#include "grid.h"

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

/* Checks the unit whose N cells `unit` lists, and returns the number of findings. They are ordered
 * by their first cell. `findings` and `cells` have room for N each, and are untouched for a valid
 * unit. With `partial`, a blank is no finding. */
int sudoku_check_unit(const struct sudoku_grid *grid, const uint16_t *unit, bool partial,
                      struct sudoku_finding *findings, uint16_t *cells);

/* Whether no unit has a finding. The cells may hold any bytes. */
bool sudoku_is_valid(struct sudoku_shape shape, const uint8_t *cells, bool partial);

#endif
