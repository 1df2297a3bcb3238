/* Builds the pieces of JSON that the commands share. Each json_of function returns a new reference.
 */
#ifndef COMMANDS_OUTPUT_JSON_H
#define COMMANDS_OUTPUT_JSON_H

#include <jansson.h>

#include "libsudoku/grid.h"
#include "support/text.h"

/* Returns the object that every record starts from, with `number`, `size`, `box` and `grid`. */
json_t *json_of_record(long number, const struct sudoku_grid *grid);

/* A grid becomes an array of rows, and a cell becomes [row, column], counted from 1. */
json_t *json_of_grid(const struct sudoku_grid *grid);
json_t *json_of_cell(struct sudoku_shape shape, int cell);

/* Returns the value as an integer, or null if it is negative. */
json_t *json_of_optional(int64_t value);

/* Adds the keys of `more` to `object`, writes it as one line, and releases both. */
void json_print_line(FILE *out, json_t *object, json_t *more);

#endif
