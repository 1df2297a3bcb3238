/* Stage 4 turns rows into blocks of N x N cells. */
#ifndef SUDOKU_READ_FIND_H
#define SUDOKU_READ_FIND_H

#include "libsudoku/read/rows.h"

struct block {
    struct sudoku_shape shape;
    struct cell cells[SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE];
    long line[SUDOKU_MAX_SIZE]; /* Each row came from this line of the file. */
    struct row first;           /* This is its first row, whose cells are already freed. */
    bool one_line;
    /* Its rows are written alike, and no other row was needed to tell how to read them. */
    bool regular;
    bool zero_is_symbol; /* An alphabet above the grid starts with 0. */
};

/* Start with `rows` ready and the rest zero. End by freeing `rows`. */
struct finder {
    struct rows rows;
    struct block block; /* This is the last block that was found. */
    /* A header last gave this shape, which holds for later grids of its size. */
    struct sudoku_shape boxes;
    int previous_size; /* This is the size of the last grid, or 0. */
    bool had_header;   /* A header has stood above some grid. */
    bool labelled;     /* The last grid had labels. */
    int one_liners;    /* This many rows ahead are known to be whole grids. */
};

/* Finds the next block and fills in `finder->block`. If the options imply a size, their `size`
 * must already be set to it. */
enum sudoku_status sudoku_find_block(struct finder *finder, struct sudoku_read_error *error);

#endif
