/* The questions about the first row of the queue that only the rows after it can answer. Each looks
 * no further ahead than it must, and drops nothing. */
#ifndef SUDOKU_READ_JUDGE_H
#define SUDOKU_READ_JUDGE_H

#include "libsudoku/read/rows.h"

/* How the rows of one grid are written. */
struct format {
    int width;   /* cells */
    int padding; /* empty fields after them, left by trailing separators */
};

enum verdict { VERDICT_NO, VERDICT_YES, VERDICT_UNCLEAR };

/* False for NULL. */
bool sudoku_row_fits(const struct row *row, struct format format);

/* Whether it gives a size, a count or a box shape. */
bool sudoku_judge_header(struct rows *rows);

/* Whether it is a row of strokes or empty fields that belongs to no grid. */
bool sudoku_judge_ornament(struct rows *rows);

/* Whether it labels the columns of a table whose first column labels the rows. */
bool sudoku_judge_labels(struct rows *rows);

/* Whether it numbers the columns of a table that has a whole grid on each line. */
bool sudoku_judge_numbering(struct rows *rows);

/* Which of its last fields are blanks, and which are padding. `size` is the user's, or 0. */
struct format sudoku_judge_format(struct rows *rows, int size);

/* Whether it is one row too many for its grid: an alphabet, or a spreadsheet's empty row. */
enum verdict sudoku_judge_spare(struct rows *rows, struct format format);

/* Whether its width, which is a square, makes it a small grid and not a row of a large one. The
 * verdict covers `*count` rows. */
enum verdict sudoku_judge_one_line(struct rows *rows, struct format format, int *count);

/* Whether it is a row of a grid above the size limit, and not the whole grid that its length would
 * allow. */
bool sudoku_judge_oversize(struct rows *rows);

#endif
