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
 * of a group of nine, and no group is empty. */
bool sudoku_are_candidates(const struct cell *cells, int count);

/* Tells whether a number could list several candidates for a cell, as 169 does. */
bool sudoku_is_pencil_mark(int64_t value, int size);

/* Tells whether the user has said that such numbers are blanks. */
static inline bool pencil_marks_are_blank(const struct sudoku_read_options *options)
{
    return options->blank && !strcmp(options->blank, "candidates");
}

#endif
