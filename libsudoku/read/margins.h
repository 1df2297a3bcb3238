/* These functions tell the cells of a grid from what surrounds them: headers, labels, margins
 * and padding. Those that take `rows` ask about the first row of the queue. They look no further
 * ahead than they must, and drop no row. */
#ifndef SUDOKU_READ_MARGINS_H
#define SUDOKU_READ_MARGINS_H

#include "libsudoku/read/rows.h"

/* This says how the rows of one grid are written. */
struct format {
    int margin;    /* This many fields come before the cells. */
    int width;     /* A row has this many cells. */
    int padding;   /* This many fields come after the cells. */
    bool labelled; /* The fields beside the cells hold labels. Otherwise they are empty. */
};

/* This is the answer to a question about a layout, where the rows may support both readings. */
enum evidence { EVIDENCE_AGAINST, EVIDENCE_FOR, EVIDENCE_MIXED };

/* Tells whether a row is written in this format. It gives false for NULL. */
bool sudoku_row_fits(const struct row *row, struct format format);

/* Gives the number of columns that a row could be the labels of, or 0. */
int sudoku_column_labels(const struct row *row);

/* Tells whether the row labels the columns of a table whose rows have labels too. If so,
 * `format` describes the rows below it. */
bool sudoku_find_column_labels(struct rows *rows, struct format *format);

/* Tells whether the row starts a table in which only the rows have labels. If so, `format`
 * describes that table. */
bool sudoku_find_row_labels(struct rows *rows, struct format *format);

/* Judges whether the row's first fields are a spreadsheet's empty columns, and not blank cells.
 * If so, `format` describes the table. */
enum evidence sudoku_judge_margin(struct rows *rows, struct format *format);

/* Decides which of the row's last fields are blank cells, and which were left by trailing
 * separators. */
struct format sudoku_find_padding(struct rows *rows);

/* Tells whether the row gives a size, a count or a box shape. */
bool sudoku_is_header(struct rows *rows);

/* Tells whether the row is a rule, or empty fields, that belongs to no grid. */
bool sudoku_is_decoration(struct rows *rows);

/* Tells whether the row numbers the columns of a table that has a whole grid on each line. */
bool sudoku_is_column_numbering(struct rows *rows);

/* Judges whether the row is one too many for its grid, as an alphabet or a spreadsheet's empty
 * row is. */
enum evidence sudoku_judge_extra_row(struct rows *rows, struct format format);

#endif
