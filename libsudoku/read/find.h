/* Stage 4: rows become blocks of N x N cells. */
#ifndef SUDOKU_READ_FIND_H
#define SUDOKU_READ_FIND_H

#include "libsudoku/read/rows.h"

struct block {
    struct sudoku_shape shape;
    struct cell cells[SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE];
    long line[SUDOKU_MAX_SIZE]; /* of each row */
    struct row first;           /* without its cells */
    bool one_line;
    bool regular;        /* its rows are written alike, and needed no other row to settle them */
    bool zero_is_symbol; /* its alphabet says so */
};

/* Start with `rows` ready and the rest zero. End by freeing `rows`. */
struct finder {
    struct rows rows;
    struct block block;        /* the last one found */
    struct sudoku_shape boxes; /* what a header last gave; it holds for later grids of its size */
    int previous_size;         /* of the last grid, or 0 */
    bool headed;               /* a header has stood above some grid */
    bool labelled;             /* the last grid had labels */
    int one_liners;            /* rows ahead that are known to be whole grids */
};

/* Fills `finder->block`. The options' size must be set if they imply one. */
enum sudoku_status sudoku_find_block(struct finder *finder, struct sudoku_read_error *error);

#endif
