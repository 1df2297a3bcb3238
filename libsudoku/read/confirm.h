/* Many tables have as many cells as a grid and are none. These refuse a size that only the count of
 * cells gives, where the values or the margins speak against it. Damage never does that by chance:
 * each doubt needs a pattern that runs through the whole table. */
#ifndef SUDOKU_READ_CONFIRM_H
#define SUDOKU_READ_CONFIRM_H

#include "libsudoku/read/format.h"

/* For the rows from the first of the queue on. There may be too few for a grid. */
enum sudoku_status sudoku_confirm_rows(struct rows *rows, struct format format,
                                       struct sudoku_read_error *error);

/* For the first `count` rows of the queue, each of which was taken for a whole grid. */
enum sudoku_status sudoku_confirm_lines(struct rows *rows, struct format format, int count,
                                        struct sudoku_read_error *error);

#endif
