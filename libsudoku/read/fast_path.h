/* The fast path. When the stages have read a grid, its text becomes a layout: a list of steps that
 * says which characters must come again, and where the cells and the other changing parts lie.
 *
 *      17,53..7....6..195...,easy      a word, "," and 81 packed cells, "," and a word
 *      {5, 3, 0, 0},                   "{" and a number, three times ", " and a number, "},"
 *
 * A later grid that follows the steps is read in one pass (alike.h). Any other text is left to the
 * stages, and gives the next layout. A layout is learnt only where the stages would read all such
 * text alike, so it changes no result. The fuzzer holds it to that. */
#ifndef SUDOKU_READ_FAST_PATH_H
#define SUDOKU_READ_FAST_PATH_H

#include "libsudoku/read/find.h"

enum step_kind {
    STEP_TEXT,    /* nothing but its text */
    STEP_NUMBERS, /* `count` times its text and a cell: a dot, or a number of up to three characters
                   */
    STEP_PACKED,  /* `count` cells, each a digit or a dot */
    STEP_SOLUTION, /* `count` characters that are the solution of the cells before them */
    STEP_WORD,     /* an id or a rating, of up to `count` characters */
    STEP_COMMENT,  /* the rest of the line */
    STEP_DIGITS,   /* `count` digits in a title, not all 0 */
};

/* Some fixed text, then something of its kind, and then maybe the end of the line. */
struct step {
    uint64_t text, mask; /* up to eight bytes, as they lie in memory */
    int length;          /* of the text */
    int count;
    enum step_kind kind;
    bool ends_line;
};

/* Start from {0}, and end with sudoku_layout_free. */
struct layout {
    struct step *steps;
    int count, capacity;    /* with no steps, there is no layout */
    int lines, lines_above; /* all that a grid takes, and those before its first cell */
    bool packed, one_line;
    bool bare;      /* a grid is one line, and that holds no word */
    bool ambiguous; /* only the values tell whether a line is a row or a grid */
    bool minus_one_is_blank;
    struct sudoku_grid grid; /* of the layout's shape; room for one more */
};

static inline bool is_word_character(int c)
{
    return is_digit(c) || letter_rank(c) >= 0 || c == '.' || c == '-' || c == '_';
}

/* Learns from a block and the text that it was read from, whose lines start at `first_line` and
 * each end in an LF. Where it cannot, or memory runs out, there is no layout. */
void sudoku_layout_learn(struct layout *layout, const struct block *block, const char *text,
                         long first_line, const struct sudoku_read_options *options);

void sudoku_layout_free(struct layout *layout);

/* Takes up to `most` grids that lie whole in the buffer, stores their cells back to back, and
 * returns their number. With `most` 1, any values out of range are left in `layout->grid.typed`. */
size_t sudoku_take_alike(const struct layout *layout, struct lines *lines, uint8_t *cells,
                         size_t most);

#endif
