/* The short cut past all later stages, for lines of exactly 81 digits and dots. */
#ifndef SUDOKU_READ_PLAIN_H
#define SUDOKU_READ_PLAIN_H

#include "libsudoku/read/lines.h"

/* Takes up to `most` such lines, stores 81 cells for each, and returns their number. It waits for
 * input only while it has no line at all. */
size_t sudoku_plain_take(struct lines *lines, uint8_t *cells, size_t most);

#endif
