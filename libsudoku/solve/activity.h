/* Ranks variables by their part in recent conflicts (the VSIDS of Moskewicz and others). */
#ifndef SUDOKU_SOLVE_ACTIVITY_H
#define SUDOKU_SOLVE_ACTIVITY_H

#include "libsudoku/solve/formula.h"

/* Ranks variables by their part in recent conflicts (the VSIDS of Moskewicz and others). */
struct sudoku_activity {
    int variable_count;
    double *score;
    /* What a conflict adds to a variable's score. It grows with each conflict, which makes all
     * earlier bumps count for less. */
    double bump;
    int *heap;  /* The variables that may be decided, the highest score first. */
    int *place; /* Each variable's place in the heap, or -1 if it is not there. */
    int heap_size;
};

/* Puts all variables in the heap, by their ranks for that order. False when memory runs out. Either
 * way, end with sudoku_activity_free. */
bool sudoku_activity_make(struct sudoku_activity *activity, const struct sudoku_formula *formula,
                          unsigned order);
void sudoku_activity_free(struct sudoku_activity *activity);

void sudoku_activity_bump(struct sudoku_activity *activity, int variable);
void sudoku_activity_age(struct sudoku_activity *activity);

/* Takes the most active variable out of the heap, which must not be empty. */
int sudoku_activity_take(struct sudoku_activity *activity);

/* Puts a variable back in the heap, if it was taken. */
void sudoku_activity_insert(struct sudoku_activity *activity, int variable);

#endif
