/* A row whose blanks have a mark that the reader does not know looks like prose or a comment. So do
 * all the rows of its grid, which would vanish without a word. These refuse such a row. */
#ifndef SUDOKU_READ_UNKNOWN_H
#define SUDOKU_READ_UNKNOWN_H

#include "libsudoku/read/splitter.h"

/* Refuses words that are cells but for one, which stands wherever a cell is missing. */
enum sudoku_status sudoku_refuse_unknown_mark(const struct splitter *s);

/* Refuses a line that is a row or a grid if its #, / or : is a blank. It overwrites `words`. */
enum sudoku_status sudoku_refuse_punctuation_as_blank(struct span line, long number,
                                                      const struct sudoku_read_options *options,
                                                      struct words *words,
                                                      struct sudoku_read_error *error);

#endif
