/* Which fields of a row are its cells, and which are labels, margins or padding. Like the
 * questions of judge.h, these are about the first row of the queue. */
#ifndef SUDOKU_READ_FORMAT_H
#define SUDOKU_READ_FORMAT_H

#include "libsudoku/read/rows.h"

/* How the rows of one grid are written. */
struct format {
    int width;   /* cells */
    int padding; /* empty fields after them, left by trailing separators */
};

enum verdict { VERDICT_NO, VERDICT_YES, VERDICT_UNCLEAR };

/* False for NULL. */
bool sudoku_row_fits(const struct row *row, struct format format);

/* Whether each cell comes next in 0-9 then A, in A onward, or in plain numbers. */
bool sudoku_in_order(const struct cell *cells, int count);

/* Whether it labels the columns of a table whose first column labels the rows. */
bool sudoku_judge_labels(struct rows *rows);

/* Which of its last fields are blanks, and which are padding. `size` is the user's, or 0. */
struct format sudoku_judge_format(struct rows *rows, int size);

#endif
