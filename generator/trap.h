/* Makes traps, which are invalid grids that a plausible but wrong checker accepts. */
#ifndef GENERATOR_TRAP_H
#define GENERATOR_TRAP_H

#include "generator/inject.h"

enum trap_kind {
    TRAP_ROWS,     /* Only rows are invalid. */
    TRAP_COLUMNS,  /* Only columns are invalid. */
    TRAP_BOXES,    /* Only boxes are invalid. */
    TRAP_DIAGONAL, /* Only boxes off the main diagonal are invalid. */
    TRAP_SUMS,     /* Every value is a digit, and every unit has the right sum. */
    TRAP_RANGE,    /* Nothing repeats, but one digit is out of range throughout. */
};

/* The kinds' names, ended by NULL. */
extern const char *const trap_names[];

struct trap {
    enum trap_kind kind;
    uint64_t turn; /* As this counts up, TRAP_RANGE uses 0, N+1 and a negative number in turn. */
};

/* Returns the reason why no grid of this shape is such a trap, or NULL if one is. */
const char *trap_obstacle(struct sudoku_shape shape, enum trap_kind kind);

/* Fills `grid` with a trap, and `solution` with the valid grid from which it was made.
 * trap_obstacle must return NULL for the grid's shape. */
void generate_trap(struct trap trap, struct sudoku_random *random, struct sudoku_grid *grid,
                   uint8_t *solution);

/* Lists the cells in which a trap differs from its solution, and returns how many there are. */
int trap_errors(enum trap_kind kind, const struct sudoku_grid *grid, const uint8_t *solution,
                struct injected_error *errors);

/* Makes one random change of the sort that generate_trap makes. The result need not be a trap. For
 * TRAP_BOXES and TRAP_DIAGONAL, the grid's rows and columns must be valid. */
void trap_change(struct trap trap, struct sudoku_random *random, struct sudoku_grid *grid);

bool unit_is_valid(const struct sudoku_grid *grid, int unit);

/* Returns whether each unit adds up to 1 + 2 + ... + N. */
bool sums_are_right(const struct sudoku_grid *grid);

#endif
