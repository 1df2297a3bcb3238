/* Deduction by bipartite matching. A solution pairs the digits of a unit with its cells, one to
 * one, and the rows of a digit with its columns. If some k digits have fewer than k cells between
 * them, there is no such pairing (Hall's theorem). A search, even one that learns clauses, takes
 * time exponential in k to find that out; a matching algorithm needs no guess. */
#ifndef SUDOKU_SOLVE_MATCHING_H
#define SUDOKU_SOLVE_MATCHING_H

#include "libsudoku/solve/board.h"

/* Takes a bipartite graph with `count` vertices a side, up to 64, in which edges[i] has a bit for
 * each right vertex that left vertex i may take. Removes the edges that lie in no perfect matching.
 * Returns false, with the edges unchanged, if there is no perfect matching. */
bool sudoku_matching_filter(uint64_t *edges, int count);

/* Eliminates the candidates that no pairing uses, in turn with the board's own deductions, until
 * nothing more follows. That covers what players call naked and hidden subsets, and fish, of every
 * size. Returns false on a contradiction, as sudoku_board_deduce does. */
bool sudoku_matching_deduce(struct sudoku_board *board);

#endif
