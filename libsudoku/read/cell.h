/* These functions decide what one word, or one character of a packed row, means as a cell. */
#ifndef SUDOKU_READ_CELL_H
#define SUDOKU_READ_CELL_H

#include "libsudoku/read/words.h"

enum parse { PARSE_CELL, PARSE_TOO_LARGE, PARSE_NO_CELL };

enum parse sudoku_parse_cell(struct span word, const struct sudoku_read_options *options,
                             struct cell *cell);

/* Tells whether a word is a cell. A number that is too large counts, so that it is reported. */
static inline bool sudoku_is_cell(const struct splitter *s, struct span word)
{
    return sudoku_parse_cell(word, s->options, &(struct cell){0}) != PARSE_NO_CELL;
}

/* Parses a word that must be a cell, and fills in `error` if it is none. */
enum sudoku_status sudoku_expect_cell(struct span word, const struct sudoku_read_options *options,
                                      struct cell *cell, long line,
                                      struct sudoku_read_error *error);

/* Reduces a row to 81 cells if it has HoDoKu's + before the digits that were placed, or nine
 * places for the candidates of each cell. `size` is the size that the user gave, or 0. */
void sudoku_reduce_marks(struct row *row, int size);

/* Tells whether the cells could be lists of candidates, in which each digit d stands in place d
 * of a group of nine. */
bool sudoku_are_candidates(const struct cell *cells, int count);

/* Tells whether the values that are out of range are all lists of candidates, such as 169. */
bool sudoku_has_pencil_marks(const struct sudoku_grid *grid);

#endif
