/* The numbers above a grid that give its size, its box shape or a count. */
#ifndef SUDOKU_READ_HEADER_H
#define SUDOKU_READ_HEADER_H

#include "libsudoku/read/splitter.h"

/* Notes in the row whether the words could be a header: "9", "3 4", "3x4" or "9 x 9". */
void sudoku_note_header(const struct splitter *s);

#endif
