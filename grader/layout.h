/* A layout says how a grid is written: it is a text with the byte LAYOUT_CELL in place of each of
 * the 81 numbers. A sample file gives one, and so does an initialiser in a source file. The caller
 * frees each text that these functions return. */
#ifndef GRADER_LAYOUT_H
#define GRADER_LAYOUT_H

#include "grader/submission.h"
#include "libsudoku/grid.h"

#define LAYOUT_CELL "\1"

/* A program whose grid was in its source takes cell number k from byte k of this environment
 * variable, which holds the cell's value plus CELL_OFFSET. */
#define CELLS_VARIABLE "SUDOKU_GRADE_CELLS"
#define CELL_OFFSET 'A'

/* Returns the layout that has these texts between the cells of a row, and between the rows. */
char *layout_of_separators(const char *between_cells, const char *between_rows);

/* Returns the layout of a short file that holds one grid, or NULL for any other file. */
char *layout_of_sample(const struct submitted_file *file);

/* Returns a grid, written in a layout. Without a grid, it writes C that reads CELLS_VARIABLE. */
char *layout_fill(const char *layout, const struct sudoku_grid *grid);

/* Returns how many grids a source or a header has as initialisers. If it has one that can be
 * replaced, this sets `changed` to a text that takes its grid from CELLS_VARIABLE, and has the same
 * line numbers, and sets `line` to the line on which the grid starts. */
int replace_grid_in_source(const char *text, bool is_cpp, char **changed, int *line);

#endif
