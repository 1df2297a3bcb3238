/* The rows of a stream, as a queue: it runs stages 1 to 3 only as far as someone looks. */
#ifndef SUDOKU_READ_ROWS_H
#define SUDOKU_READ_ROWS_H

#include "libsudoku/read/nested.h"

enum { LOOKAHEAD = 512 }; /* rows; two of the largest grids */

enum { MOST_HEADINGS = 64 };

/* Where the records have their grids. column.c keeps it. */
struct column {
    long number;                 /* from 1, once it is known */
    bool picked;                 /* that field has held cells */
    int headings;                /* in the last line that named a puzzle or a solution, or 0 */
    uint8_t role[MOST_HEADINGS]; /* what each of them says */
};

/* A run of prose lines that each hold a number, and so may be rows or cells behind names. */
struct named_rows {
    long first_line;
    int lines;
    int packed;      /* how many of them have a word that could be a packed row */
    int size;        /* the least size of grid that has room for those words and their digits */
    int assignments; /* numbers that follow a subscript, as in grid[0][1] = 5 */
};

/* Start with `lines` and `options`, and the rest zero. End with sudoku_rows_free. */
struct rows {
    struct lines lines;
    const struct sudoku_read_options *options;
    struct splitter words;

    char *cursor;      /* the rest of the current line, or NULL */
    char bracket;      /* the last one, until prose follows it */
    bool gap, prose;   /* since the last row */
    bool narrowed;     /* the current line was cut down to one field */
    int corner_fields; /* of the prose just above, if only its first is empty; else 0 */
    struct column column;
    int twin_field;  /* of the last row */
    int next_field;  /* of the last row: `words` hold another grid */
    struct row list; /* the cells so far of a list that has one on each line */

    int list_capacity;
    struct named_rows named;

    struct nested nested;         /* what the last JSON object or XML element was reduced to */
    struct fragment *nested_line; /* the current line if it is one of those, else NULL */
    char *after_object;           /* the rest of the line on which that object ended, or NULL */

    struct row queue[LOOKAHEAD];
    int first, count;

    /* What follows the last row of the queue, once it is known: the end, or a failure. It is held
     * back so that the grids before it come first. */
    enum sudoku_status stop;
    struct sudoku_read_error error;
};

/* The row at `index` in the queue, valid until it is dropped. NULL if the stream stops first, or
 * from LOOKAHEAD on. */
const struct row *sudoku_rows_peek(struct rows *rows, int index);

/* The same, but NULL too after a gap, past which it does not wait for input. */
const struct row *sudoku_rows_adjacent(struct rows *rows, int index);

/* Drops the first row, which must have been seen. */
void sudoku_rows_drop(struct rows *rows);

/* Uses up what follows the last row on its line, such as closing brackets. It never waits. */
void sudoku_rows_finish_line(struct rows *rows);

/* Whether all that was taken from `lines` is used up, so that others may take from it. */
bool sudoku_rows_idle(const struct rows *rows);

void sudoku_rows_free(struct rows *rows);

#endif
