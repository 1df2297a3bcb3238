/* The questions about the first row of the queue that only the rows after it can answer. Each looks
 * no further ahead than it must, and drops nothing. */
#ifndef SUDOKU_READ_JUDGE_H
#define SUDOKU_READ_JUDGE_H

#include "libsudoku/read/format.h"

/* Whether it gives a size, a count or a box shape. */
bool sudoku_judge_header(struct rows *rows);

/* Whether it is a row of strokes or empty fields that belongs to no grid. */
bool sudoku_judge_ornament(struct rows *rows);

/* Whether it numbers the columns of a table that has a whole grid on each line. */
bool sudoku_judge_numbering(struct rows *rows);

/* Whether it is one row too many for its grid: an alphabet, or a spreadsheet's empty row. */
enum verdict sudoku_judge_spare(struct rows *rows, struct format format);

#endif
