/* The assignment problem. */
#ifndef SUDOKU_NEAREST_ASSIGN_H
#define SUDOKU_NEAREST_ASSIGN_H

#include "libsudoku/grid.h"

struct assignment {
    int size;
    uint64_t allowed[SUDOKU_MAX_SEARCH_SIZE];                     /* the digits of each slot */
    int32_t gain[SUDOKU_MAX_SEARCH_SIZE][SUDOKU_MAX_SEARCH_SIZE]; /* [slot][digit] */
    int slot_of[SUDOKU_MAX_SEARCH_SIZE];                          /* the answer, for each digit */
};

/* Gives each slot an allowed digit of its own, for the greatest total gain. There must be a way to.
 * Returns the steps taken. */
uint64_t sudoku_nearest_assign(struct assignment *problem);

#endif
