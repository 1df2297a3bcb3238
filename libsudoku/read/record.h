/* A record: a line in which a long word is a packed grid, as in 17,53..7....6..195...,easy */
#ifndef SUDOKU_READ_RECORD_H
#define SUDOKU_READ_RECORD_H

#include "libsudoku/read/splitter.h"

/* The index of the word that is the grid, or -1. */
int sudoku_find_record(const struct splitter *s);

/* Stores the word at `index`, which may be the `first` grid of its line. Of the grids after it, the
 * row notes its solution as `twin_field`, and another puzzle as `next_field`. */
enum sudoku_status sudoku_store_record(const struct splitter *s, int index, bool first);

#endif
