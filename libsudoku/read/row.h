/* What the stages of the reader hand each other.
 *
 *   1. lines    bytes become lines of text                      (with fold)
 *   2. words    a line is cut at its brackets, then into words
 *   3. split    words become a row of cells, or are prose       (json does this for an object)
 *   4. find     rows become a block of N x N cells              (looking ahead in rows)
 *   5. symbols  the block's cells become values
 *
 * Stage 3 knows three ways to write cells: packed, a record, and separate words. Stage 4 asks
 * whether a row belongs to a grid at all (judge), which of its fields are cells (format), what size
 * they make (size), and whether the values bear that out (confirm).
 *
 * Grids that are written like the one before them bypass all five: see layout.h.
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
    CELL_LETTER, /* what it stands for depends on the rest of its grid */
    CELL_MARK,   /* a written blank, other than 0 */
    CELL_EMPTY,  /* a field with nothing in it */
};

struct cell {
    enum cell_kind kind;
    int place;     /* in its line, from 1; 0 if it is not known */
    int64_t value; /* the number, or the character of a letter or a mark */
};

/* The cells of a line or a bracket: a row of a grid, a whole grid, or a header. */
struct row {
    struct cell *cells; /* owned; NULL where the text held none */
    int count;
    long line;
    bool after_gap;        /* an empty line or prose stands above it */
    bool after_prose;      /* prose does */
    bool packed;           /* each character is a cell */
    bool whole;            /* known to be a grid, and not a row */
    bool starts_grid;      /* JSON or XML shows that it cannot continue the rows above it */
    bool hollow;           /* only empty fields, or only marks that also draw rules: maybe no row */
    bool rewritten;        /* the cells are not simply those of the text */
    bool narrowed;         /* its field was named, so the rest of its line is ignored */
    bool has_label;        /* its quotes, or the headings above, set its first field apart */
    bool wide_gaps;        /* runs of spaces, which the writer may have meant as blanks */
    int box_width;         /* as its bars or its JSON give it, or 0 */
    int field, twin_field; /* in a record, from 0: its grid, and a second one (else 0) */
    int next_field;        /* the word that is the next grid of the same line, or 0 */
    int header_size;       /* how many numbers it has if it is a header, or 0 if it cannot be one */
    int header[2];
    bool crossed; /* the header is written HxW */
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

/* The side of a grid with `count` cells, or 0 if that is no square. */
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

/* ASCII whatever the locale, unlike <ctype.h>. */
static inline bool is_digit(int c)
{
    return c >= '0' && c <= '9';
}

/* 0 for a or A, up to 25; -1 for anything else. */
static inline int letter_rank(int c)
{
    return c >= 'a' && c <= 'z' ? c - 'a' : c >= 'A' && c <= 'Z' ? c - 'A' : -1;
}

#endif
