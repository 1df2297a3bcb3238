/* Puts errors into a valid grid on purpose. */
#ifndef GENERATOR_INJECT_H
#define GENERATOR_INJECT_H

#include "libsudoku/grid.h"
#include "libsudoku/random.h"

/* An error exchanges two cells, or gives one cell a value out of range, a wrong digit or a
 * blank. */
enum error_kind { ERROR_SWAP, ERROR_RANGE, ERROR_DIGIT, ERROR_BLANK };

/* The kinds' names, ended by NULL. */
extern const char *const error_kind_names[];

/* A list of kinds, which successive errors take in turn. */
struct error_kinds {
    int count;
    enum error_kind kind[16];
};

/* The default list is swap, range, digit. */
extern const struct error_kinds default_error_kinds;

/* One changed cell. The two cells of a swap are listed one after the other. */
struct injected_error {
    int cell, was;
    int64_t now;
    enum error_kind kind;
};

/* Returns the reason why `count` cells cannot be changed with these kinds, or NULL if they can. */
const char *inject_obstacle(struct sudoku_shape shape, int count, const struct error_kinds *kinds);

/* Changes exactly `count` cells of a valid grid, lists them in `errors`, and leaves the grid
 * invalid unless `count` is 0. Returns SUDOKU_BAD_INPUT if inject_obstacle gives a reason. */
enum sudoku_status inject_errors(struct sudoku_grid *grid, int count,
                                 const struct error_kinds *kinds, struct sudoku_random *random,
                                 struct injected_error *errors);

#endif
