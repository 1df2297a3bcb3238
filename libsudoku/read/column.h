/* The field of a record that holds the grid, by --column or by the headings above the records. */
#ifndef SUDOKU_READ_COLUMN_H
#define SUDOKU_READ_COLUMN_H

#include "libsudoku/read/rows.h"

/* Remembers a line of prose if it names the puzzles or the solutions among its fields. */
void sudoku_note_headings(struct rows *rows, const char *line);

/* Narrows the current line to the field that holds the grid, if one is named. */
enum sudoku_status sudoku_pick_column(struct rows *rows);

#endif
