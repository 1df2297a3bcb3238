/* Grids as text that the reader takes back. A failed write shows in ferror(out). */
#ifndef SUDOKU_WRITE_H
#define SUDOKU_WRITE_H

#include <stdio.h>

#include "grid.h"

SUDOKU_API_BEGIN

/* N lines of N numbers, 0 for a blank, which scanf can read. */
void sudoku_write_rows(FILE *out, const struct sudoku_grid *grid);

/* The same, with `separator` in place of the space: a comma for CSV, or a tab for TSV. */
void sudoku_write_separated(FILE *out, const struct sudoku_grid *grid, char separator);

/* The C definition `int name[N][N] = {...};`, with a line for each row. */
void sudoku_write_c(FILE *out, const struct sudoku_grid *grid, const char *name);

/* One line: packed digits up to 9x9 when no value is out of range, else numbers with spaces. */
void sudoku_write_line(FILE *out, const struct sudoku_grid *grid);

/* The width of the widest value that the grid holds or may hold, in characters. */
int sudoku_value_width(const struct sudoku_grid *grid);

SUDOKU_API_END

#endif
