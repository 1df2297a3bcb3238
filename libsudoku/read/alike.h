/* Reads the grids that follow a layout, straight from the buffer. */
#ifndef SUDOKU_READ_ALIKE_H
#define SUDOKU_READ_ALIKE_H

#include "libsudoku/read/layout.h"

/* Takes up to `most` grids that lie whole in the buffer, stores their cells back to back, and
 * returns their number. With `most` 1, any values out of range are left in `layout->grid.typed`. */
size_t sudoku_take_alike(const struct layout *layout, struct lines *lines, uint8_t *cells,
                         size_t most);

#endif
