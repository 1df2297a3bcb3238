/* The assignment problem. */
#ifndef SUDOKU_NEAREST_ASSIGN_H
#define SUDOKU_NEAREST_ASSIGN_H

#include "libsudoku/grid.h"

/* An assignment problem: `size` slots must each get a different digit. */
struct assignment {
    int size;
    uint64_t allowed[SUDOKU_MAX_SEARCH_SIZE]; /* The set of digits that each slot may get. */
    /* gain[slot][digit] is the worth of giving that digit to that slot. */
    int32_t gain[SUDOKU_MAX_SEARCH_SIZE][SUDOKU_MAX_SEARCH_SIZE];
    int slot_of[SUDOKU_MAX_SEARCH_SIZE]; /* The answer: the slot that gets each digit. */
};

/* Gives each slot an allowed digit of its own, for the greatest total gain. The caller must ensure
 * that such an assignment exists. Returns the steps taken. */
uint64_t sudoku_nearest_assign(struct assignment *problem);

#endif
