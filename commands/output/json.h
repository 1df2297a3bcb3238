/* The pieces of JSON that every command's objects share. Each returns a new reference. */
#ifndef COMMANDS_OUTPUT_JSON_H
#define COMMANDS_OUTPUT_JSON_H

#include <jansson.h>

#include "harness/base/text.h"
#include "libsudoku/grid.h"

/* An object with `number`, `size`, `box` and `grid`. */
json_t *json_of_record(long number, const struct sudoku_grid *grid);

json_t *json_of_grid(const struct sudoku_grid *grid);
json_t *json_of_cell(struct sudoku_shape shape, int cell);

/* null for a negative value. */
json_t *json_of_index(int64_t value);

/* Adds the keys of `more` to `object`, writes it as one line, and releases both. */
void json_print_line(FILE *out, json_t *object, json_t *more);

#endif
