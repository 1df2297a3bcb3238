/* The field of a record that holds the grid. */
#ifndef SUDOKU_READ_COLUMN_H
#define SUDOKU_READ_COLUMN_H

#include "libsudoku/read/rows.h"

/* Narrows the current line to the field that --column picks. */
enum sudoku_status sudoku_pick_column(struct rows *rows);

#endif
