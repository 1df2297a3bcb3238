/* This is the fast path. When the stages have read a grid, its text becomes a layout: a list of
 * steps that says which characters must come again, and where the cells and the other changing
 * parts lie.
 *
 *      17,53..7....6..195...,easy      a word, "," and 81 packed cells, "," and a word
 *      {5, 3, 0, 0},                   "{" and a number, three times ", " and a number, "},"
 *
 * A later grid that follows the steps is read in one pass. Any other text is left to the stages,
 * and gives the next layout. A layout is learnt only where the stages would read all such text
 * in the same way, so it changes no result. The fuzzer checks that. */
#ifndef SUDOKU_READ_FAST_PATH_H
#define SUDOKU_READ_FAST_PATH_H

#include "libsudoku/read/find.h"

enum step_kind {
    STEP_TEXT, /* The step matches only its text. */
    /* It matches its text and a cell, `count` times. A cell is a dot, or a number of up to three
     * characters. */
    STEP_NUMBERS,
    STEP_PACKED,   /* It matches `count` cells, each a digit or a dot. */
    STEP_SOLUTION, /* It matches `count` characters that solve the cells before them. */
    STEP_WORD,     /* It matches an id or a rating, of up to `count` characters. */
    STEP_COMMENT,  /* It matches the rest of the line. */
    STEP_DIGITS,   /* It matches `count` digits in a title, which are not all 0. */
};

/* A step matches some fixed text, then what its kind says, and then perhaps the end of the line. */
struct step {
    uint64_t text, mask; /* The text is up to eight bytes, and the mask covers those in use. */
    int length;          /* The text has this many bytes. */
    int count;
    enum step_kind kind;
    bool ends_line;
};

/* Start from {0}, and end with sudoku_layout_free. */
struct layout {
    struct step *steps;
    int count, capacity; /* If there are no steps, there is no layout. */
    /* A grid takes `lines` lines, of which `lines_above` come before its first cell. */
    int lines, lines_above;
    bool packed, one_line;
    bool cells_only; /* A grid is one line, which holds nothing but cells. */
    bool ambiguous;  /* Only the values tell whether a line is a row or a grid. */
    bool minus_one_is_blank;
    struct sudoku_grid grid; /* This has the layout's shape, and room for the cells of one grid. */
};

static inline bool is_word_character(int c)
{
    return is_digit(c) || letter_rank(c) >= 0 || c == '.' || c == '-' || c == '_';
}

/* Learns a layout from a block and the text that it was read from. The lines of that text start
 * at `first_line`, and each ends in an LF. If the text cannot be learnt, or memory runs out,
 * there is no layout. */
void sudoku_layout_learn(struct layout *layout, const struct block *block, const char *text,
                         long first_line, const struct sudoku_read_options *options);

void sudoku_layout_free(struct layout *layout);

/* Takes up to `most` grids that lie whole in the buffer, stores their cells back to back, and
 * returns their number. If `most` is 1, any values out of range are left in
 * `layout->grid.typed`. */
size_t sudoku_take_alike(const struct layout *layout, struct lines *lines, uint8_t *cells,
                         size_t most);

#endif
