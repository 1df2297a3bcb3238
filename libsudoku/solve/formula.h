/* What is left of a puzzle after deduction, as a Boolean formula for clause learning.
 *
 * There is a variable for each candidate of an unsolved cell, and the formula is a list of
 * *groups*: sets of literals of which exactly one is true. A cell's group holds its candidates. A
 * digit's places in a unit are grouped in two steps, through a variable c for each crossing of a
 * line with a box that says "the digit lies in here":
 *
 *      the crossing:  not c,  and the digit's candidates in the crossing
 *      the line:      the c of each of its crossings
 *      the box:       the c of each of its rows; and likewise of its columns
 *
 * So these groups are only as long as a box's side, unit propagation finds the locked candidates of
 * board.c, and one literal of a learned clause can stand for a whole crossing. */
#ifndef SUDOKU_SOLVE_FORMULA_H
#define SUDOKU_SOLVE_FORMULA_H

#include "libsudoku/solve/board.h"
#include "libsudoku/solve/run.h"

enum { SUDOKU_NONE = -1 }; /* Means that there is no literal, or no clause. */

/* Variable v has the literals 2v and, negated, 2v+1. */
static inline int sudoku_literal(int variable)
{
    return 2 * variable;
}

static inline int sudoku_negation(int literal)
{
    return literal ^ 1;
}

static inline int sudoku_variable(int literal)
{
    return literal >> 1;
}

struct sudoku_formula {
    int variable_count;
    int candidate_count; /* The first variables stand for candidates, and the rest for crossings. */
    /* The candidate that each of those first variables stands for. */
    struct sudoku_candidate *candidates;
    int length;
    int *groups; /* `length` numbers: a group's size, then its literals, and so on. */
};

/* Makes the formula of a board on which deduction with locked candidates has found no
 * contradiction. The run owns its arrays. Returns false if memory runs out or the run ends first.
 */
bool sudoku_formula_make(struct sudoku_formula *formula, const struct sudoku_board *board,
                         struct sudoku_run *run);

/* Returns a variable's place, from 0, in the order in which a search decides variables before it
 * has learned anything. The crossings come first, one digit after another, which on a nearly empty
 * grid meets far fewer conflicts than a random order. An `order` other than 0 rotates the
 * crossings, and the candidates, by a pseudo-random amount, so that racing searches start at
 * different places. */
int sudoku_formula_rank(const struct sudoku_formula *formula, int variable, unsigned order);

/* Writes the digit that a candidate's variable stands for into a grid of that size. */
static inline void sudoku_formula_write(const struct sudoku_formula *formula, int variable,
                                        int size, uint8_t *cells)
{
    struct sudoku_candidate candidate = formula->candidates[variable];
    cells[candidate.row * size + candidate.column] = (uint8_t)(candidate.digit + 1);
}

#endif
