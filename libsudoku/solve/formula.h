/* What is left of a puzzle after deduction, as a Boolean formula for clause learning.
 *
 * There is a variable for each choice of an unsolved cell, and the formula is a list of *groups*:
 * sets of literals of which exactly one is true. A cell's group holds its choices. A digit's places
 * in a unit are grouped in two steps, through a variable for each crossing of a line with a box
 * that says "the digit lies in here":
 *
 *      the crossing:  not c,  and the digit's choices in the crossing
 *      the line:      the c of each of its crossings
 *      the box:       the c of each of its rows; and likewise of its columns
 *
 * So these groups are only as long as a box's side, unit propagation makes the cross-checks of
 * board.c, and one literal of a learned clause can stand for a whole crossing. */
#ifndef SUDOKU_SOLVE_FORMULA_H
#define SUDOKU_SOLVE_FORMULA_H

#include "libsudoku/solve/board.h"
#include "libsudoku/solve/run.h"

enum { SUDOKU_NONE = -1 }; /* in place of a literal or a clause */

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
    int choice_count;              /* the first variables are choices, the rest crossings */
    struct sudoku_choice *choices; /* by variable */
    int length;
    int *groups; /* `length` numbers: a group's size, then its literals, and so on */
};

/* Describes a board on which cross-checks have found no contradiction. False when memory runs out.
 * If the run ends, the formula is left incomplete. In any case, end with sudoku_formula_free. */
bool sudoku_formula_make(struct sudoku_formula *formula, const struct sudoku_board *board,
                         struct sudoku_run *run);
void sudoku_formula_free(struct sudoku_formula *formula);

/* A variable's place, from 0, in the order of decisions of a search that has learned nothing yet.
 * The crossings come first, one digit after another, which on an open grid meets far fewer
 * conflicts than a random order. Searches that race differ in the crossing, and the choice, from
 * which they go round. */
int sudoku_formula_rank(const struct sudoku_formula *formula, int variable, unsigned order);

/* Writes the digit that a choice's variable stands for into a grid of that size. */
static inline void sudoku_formula_write(const struct sudoku_formula *formula, int variable,
                                        int size, uint8_t *cells)
{
    struct sudoku_choice choice = formula->choices[variable];
    cells[choice.row * size + choice.column] = (uint8_t)(choice.digit + 1);
}

#endif
