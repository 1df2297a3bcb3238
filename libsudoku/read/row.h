/* The reader works in five stages, and this header holds what they share.
 *
 *   1. lines    Bytes become lines of text. nested.c reduces JSON and XML to such lines.
 *   2. words    A line is cut into pieces at its brackets, and a piece into words.
 *   3. split    Words become a row of cells, or are passed over as prose.
 *   4. find     Rows become a block of N x N cells.
 *   5. reader   The block's cells become values.
 *
 * rows.c runs the first three stages, and keeps their rows in a queue so that stage 4 can look
 * ahead. Stage 4 asks margins.c which rows and fields are cells, and size.c what size they make.
 * Grids that are written like the one before them bypass all five stages: see fast_path.h.
 *
 * No stage pads, joins or skips cells to make them fit. So a damaged row that passes for prose
 * still leaves its grid short, and that is an error. */
#ifndef SUDOKU_READ_ROW_H
#define SUDOKU_READ_ROW_H

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "libsudoku/read.h"

enum { USUAL_SIZE = 9, USUAL_CELLS = 81, LONGEST_ALPHABET = 9 + 26 };

enum cell_kind {
    CELL_NUMBER,
    CELL_LETTER, /* The value of a letter depends on the rest of its grid. */
    CELL_MARK,   /* A mark is a blank that is written as something other than 0. */
    CELL_EMPTY,  /* The field has nothing in it. */
};

struct cell {
    enum cell_kind kind;
    int place;     /* This is its column in the line, from 1, or 0 if that is not known. */
    int64_t value; /* This is the number, or the character of a letter or a mark. */
};

/* A row holds the cells of one line, or of one pair of brackets. It may turn out to be a row of
 * a grid, a whole grid, or a header. */
struct row {
    struct cell *cells; /* The row owns these. They are NULL if the text held no cells. */
    int count;
    long line;
    bool after_gap;   /* An empty line or prose stands above it. */
    bool after_prose; /* Prose stands above it. */
    int rule;    /* This is the least sudoku_rule_width of the rules above it, or 0 for none. */
    int rules;   /* This many rules stand above it, counted up to 2. */
    bool packed; /* Each character is a cell. */
    bool whole;  /* It is known to be a whole grid. */
    bool starts_grid; /* JSON shows that it cannot continue the rows above it. */
    /* It has only empty fields, or only marks that also draw rules, so it may be no row at all. */
    bool filler;
    bool rewritten; /* Candidates or marks were removed from its cells. */
    bool narrowed;  /* Its field was named, so the rest of its line is ignored. */
    bool has_label; /* Its quotes, or the headings above, mark its first field as a label. */
    bool wide_gaps; /* It has runs of spaces, which the writer may have meant as blanks. */
    int box_width;  /* Its bars or its JSON give this width, or it is 0. */
    /* In a line of fields, these are the words that hold its grid and that grid's solution, counted
     * from 0. The second is 0 if there is no solution. */
    int field, solution_field;
    int next_field; /* This word holds the next grid of the same line, or it is 0. */
    /* As a header it would have this many numbers. It is 0 if it cannot be one. */
    int header_size;
    int header[2];
    bool has_times; /* The header is written HxW. */
};

/* Fills in `error` with a line number and a message as for printf, and gives SUDOKU_BAD_INPUT. */
__attribute__((format(printf, 3, 4))) enum sudoku_status
sudoku_fail(struct sudoku_read_error *error, long line, const char *format, ...);

/* Makes sure that an array with `count` items has room for one more. It gives false, and leaves the
 * array as it was, if memory runs out. */
#define MAKE_ROOM(array, count, capacity)                                                          \
    ((count) < (capacity) ||                                                                       \
     ((array) = sudoku_grow(array, &(capacity), sizeof *(array)), (count) < (capacity)))
void *sudoku_grow(void *array, int *capacity, size_t item_size);

/* Gives the number in a cell, or 0 if it holds something else. */
static inline int64_t number_in(struct cell cell)
{
    return cell.kind == CELL_NUMBER ? cell.value : 0;
}

/* Gives the side of a grid with `count` cells, or 0 if `count` is not a square. */
static inline int square_side(int count)
{
    int side = 0;
    while ((side + 1) * (side + 1) <= count)
        side++;
    return side * side == count ? side : 0;
}

static inline bool is_grid_size(int size)
{
    struct sudoku_shape shape;
    return sudoku_shape_for_size(size, &shape);
}

/* Tests for an ASCII digit. Unlike <ctype.h>, it ignores the locale. */
static inline bool is_digit(int c)
{
    return c >= '0' && c <= '9';
}

/* Gives 0 for a or A, and so on up to 25. It gives -1 for anything but a letter. */
static inline int letter_rank(int c)
{
    return c >= 'a' && c <= 'z' ? c - 'a' : c >= 'A' && c <= 'Z' ? c - 'A' : -1;
}

#endif
