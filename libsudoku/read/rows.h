/* The rows of a stream form a queue. Stages 1 to 3 run only as far as stage 4 looks ahead in it. */
#ifndef SUDOKU_READ_ROWS_H
#define SUDOKU_READ_ROWS_H

#include "libsudoku/read/nested.h"

enum { LOOKAHEAD = 512 }; /* The queue has room for the rows of two of the largest grids. */

enum { MOST_HEADINGS = 64 };

/* This says which field of each line holds its grid. */
struct column {
    long number; /* The field counts from 1, and is 0 until it is known. */
    bool picked; /* That field has held cells. */
    /* The last line that named a puzzle or a solution had this many headings, or it is 0. */
    int headings;
    uint8_t role[MOST_HEADINGS]; /* Each of those headings has an `enum role`. */
};

/* This is a run of prose lines that each hold a number, and so may be rows or cells behind
 * names. */
struct named_rows {
    long first_line;
    int lines;
    int packed;      /* This many of them have a word that could be a packed row. */
    int size;        /* A grid needs this size to have room for those words and their digits. */
    int assignments; /* This many of them assign to a cell, as grid[0][1] = 5 does. */
};

/* Start with `lines`, `options` and `words` set up, and the rest zero. End with
 * sudoku_rows_free. */
struct rows {
    struct lines lines;
    const struct sudoku_read_options *options;
    struct splitter words;

    char *cursor;    /* This is the rest of the current line, or NULL. */
    char bracket;    /* This is the last bracket that was seen, until prose follows it. */
    bool gap, prose; /* An empty line or prose, and prose, has been seen since the last row. */
    int rule, rules; /* These become the fields of those names in the next row. */
    bool narrowed;   /* The current line was cut down to one field. */
    /* If the line above is headings with an empty corner, it has this many fields. Otherwise
     * this is 0. */
    int corner_fields;
    struct column column;
    int solution_field; /* This is copied from the last row. */
    int next_field;     /* This is copied too. If it is not 0, `words` hold another grid. */
    struct row list;    /* This collects the cells of a list that has one on each line. */

    int list_capacity;
    struct named_rows named;

    /* The last JSON object or XML element was reduced to these lines. */
    struct nested nested;
    struct fragment *nested_line; /* This is the current line if it is one of those, else NULL. */
    /* This is the rest of the line on which that object ended, or NULL. */
    char *after_object;

    struct row queue[LOOKAHEAD];
    int first, count;

    /* This is the end, or the failure, that follows the last row of the queue. It is held back
     * so that the grids before it are returned first. */
    enum sudoku_status stop;
    struct sudoku_read_error error;
};

/* Gives the row at `index` in the queue, which is valid until it is dropped. It gives NULL if
 * the stream stops first, or if `index` is LOOKAHEAD or more. */
const struct row *sudoku_rows_peek(struct rows *rows, int index);

/* Works as sudoku_rows_peek does, but also gives NULL if an empty line or prose comes before
 * that row. It does not wait for input beyond such a gap. */
const struct row *sudoku_rows_adjacent(struct rows *rows, int index);

/* Drops the first row, which the caller must have peeked at. */
void sudoku_rows_drop(struct rows *rows);

/* Uses up what follows the last row on its line, such as closing brackets. It never waits. */
void sudoku_rows_finish_line(struct rows *rows);

/* Tells whether all the text that was taken from `lines` is used up, so that the fast path may
 * take over. */
bool sudoku_rows_idle(const struct rows *rows);

void sudoku_rows_free(struct rows *rows);

#endif
