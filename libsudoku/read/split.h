/* Stage 3: the words of a piece become a row of cells, unless they are prose. */
#ifndef SUDOKU_READ_SPLIT_H
#define SUDOKU_READ_SPLIT_H

#include "libsudoku/read/words.h"

/* Whether a piece only draws a line, as ---+--- does. */
bool sudoku_is_rule(struct span piece, const char *blank);

/* Fills a row that holds only its line number and, for a further grid of the same words, the last
 * row's `next_field` as its `field`. For prose, or after a failure, it gets no cells. */
enum sudoku_status sudoku_split_row(const struct words *words,
                                    const struct sudoku_read_options *options, struct row *row,
                                    struct sudoku_read_error *error);

#endif
