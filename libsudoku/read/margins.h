/* Which fields of a row are its cells, and which are labels, margins or padding. Like the
 * questions of judge.h, these are about the first row of the queue. */
#ifndef SUDOKU_READ_MARGINS_H
#define SUDOKU_READ_MARGINS_H

#include "libsudoku/read/rows.h"

/* How the rows of one grid are written. */
struct format {
    int margin;    /* fields before the cells */
    int width;     /* cells */
    int padding;   /* fields after them */
    bool labelled; /* those fields hold labels; otherwise they are empty */
};

enum verdict { VERDICT_NO, VERDICT_YES, VERDICT_UNCLEAR };

/* False for NULL. */
bool sudoku_row_fits(const struct row *row, struct format format);

/* Whether each cell comes next in 0-9 then A, in A onward, or in plain numbers. */
bool sudoku_in_order(const struct cell *cells, int count);

/* How many columns it could be the labels of, or 0. */
int sudoku_column_labels(const struct row *row);

/* Whether it labels the columns of a table whose rows have labels too. */
bool sudoku_judge_column_labels(struct rows *rows, struct format *format);

/* Whether it starts a table in which only the rows have labels. */
bool sudoku_judge_row_labels(struct rows *rows, struct format *format);

/* Whether its first fields are a spreadsheet's empty columns, and no blanks. */
enum verdict sudoku_judge_margin(struct rows *rows, struct format *format);

/* Which of its last fields are blanks, and which were left by trailing separators. */
struct format sudoku_judge_padding(struct rows *rows);

/* Whether it gives a size, a count or a box shape. */
bool sudoku_judge_header(struct rows *rows);

/* Whether it is a row of strokes or empty fields that belongs to no grid. */
bool sudoku_judge_ornament(struct rows *rows);

/* Whether it numbers the columns of a table that has a whole grid on each line. */
bool sudoku_judge_numbering(struct rows *rows);

/* Whether it is one row too many for its grid: an alphabet, or a spreadsheet's empty row. */
enum verdict sudoku_judge_spare(struct rows *rows, struct format format);

#endif
