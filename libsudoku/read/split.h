/* Stage 3: the words of a piece become a row of cells, unless they are prose. */
#ifndef SUDOKU_READ_SPLIT_H
#define SUDOKU_READ_SPLIT_H

#include "libsudoku/read/words.h"

enum {
    SHORTEST_RECORD = 14,    /* a 4x4 grid that is two cells short */
    FEWEST_BESIDE_WORDS = 8, /* with fewer cells, a line that has words is a title */
    LONGEST_NUMBER = 20,     /* characters, in 64 bits */
};

/* Refuses a line that is a row or a grid if its #, / or : is a blank. It overwrites `words`. */
enum sudoku_status sudoku_refuse_punctuation_as_blank(struct span line, long number,
                                                      const struct sudoku_read_options *options,
                                                      struct words *words,
                                                      struct sudoku_read_error *error);

/* Whether a piece only draws a line, as ---+--- does. */
bool sudoku_is_rule(struct span piece, const char *blank);

/* Fills a row that holds only its line number and, for a further grid of the same words, the last
 * row's `next_field` as its `field`. For prose, or after a failure, it gets no cells. */
enum sudoku_status sudoku_split_row(const struct words *words,
                                    const struct sudoku_read_options *options, struct row *row,
                                    struct sudoku_read_error *error);

#endif
