/* Writes grids as text that the reader in read.h accepts. A failed write shows in ferror(out). */
#ifndef SUDOKU_WRITE_H
#define SUDOKU_WRITE_H

#include <stdio.h>

#include "grid.h"

SUDOKU_API_BEGIN

/* Writes the number in each cell, with 0 for a blank. Each is followed by `between_cells`, except
 * that the last of a row is followed by `between_rows`, and the last of all by `end`. The functions
 * below choose these three so that the reader accepts the result. */
void sudoku_write_joined(FILE *out, const struct sudoku_grid *grid, const char *between_cells,
                         const char *between_rows, const char *end);

/* Writes N lines of N numbers, with 0 for a blank, which scanf can read. */
void sudoku_write_rows(FILE *out, const struct sudoku_grid *grid);

/* Like sudoku_write_rows, with `separator` in place of the space: a comma for CSV, or a tab for
 * TSV. */
void sudoku_write_separated(FILE *out, const struct sudoku_grid *grid, char separator);

/* Writes the C definition `int name[N][N] = {...};`, with a line for each row. */
void sudoku_write_c(FILE *out, const struct sudoku_grid *grid, const char *name);

/* Writes the grid on one line. Up to 9x9, if no value is out of range, the digits have nothing
 * between them. Otherwise the numbers are separated by spaces. */
void sudoku_write_line(FILE *out, const struct sudoku_grid *grid);

/* Returns the width of the widest value that the grid holds or may hold, in characters. */
int sudoku_value_width(const struct sudoku_grid *grid);

SUDOKU_API_END

#endif
