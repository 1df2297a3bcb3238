/* Short cuts for the commonest lines. They give what the stages would, and leave them the rest. */
#ifndef SUDOKU_READ_PLAIN_H
#define SUDOKU_READ_PLAIN_H

#include "libsudoku/read/lines.h"
#include "libsudoku/read/row.h"

/* Takes up to `most` lines of 81 digits and dots, and returns their number. `*twins` tells whether
 * each went on with a comma and a second grid. It waits for input only for the first line. */
size_t sudoku_plain_take(struct lines *lines, uint8_t *cells, size_t most, bool *twins);

/* Gives `row` its cells if the line is only small numbers between single spaces. */
bool sudoku_plain_row(const char *text, bool minus_one_is_blank, struct row *row);

#endif
