/* A puzzle in the middle of being solved, with the deductions that need no guess.
 *
 * A *candidate* is one digit in one cell. A *constraint* is something that a solution does exactly
 * once: fill a certain cell, or put a certain digit in a certain row, column or box. So each
 * candidate meets four constraints. The remaining candidates that meet a constraint are its *ways*,
 * and are stored as one bit each. Two candidates that meet the same constraint are *rivals*.
 *
 * The only change ever made to a board is to eliminate a candidate. Each elimination is recorded on
 * a trail, so a search can go back to any earlier state. Digits count from 0 here. */
#ifndef SUDOKU_SOLVE_BOARD_H
#define SUDOKU_SOLVE_BOARD_H

#include "libsudoku/grid.h"

/* The strongest kind of deduction that a board makes. board.c describes both. */
enum sudoku_deduction { SUDOKU_SINGLES, SUDOKU_LOCKED_CANDIDATES };

/* The fourth kind of constraint, after those of enum sudoku_unit_kind. */
enum { SUDOKU_CELL = SUDOKU_BOX + 1, SUDOKU_CONSTRAINT_KINDS };

struct sudoku_candidate {
    uint8_t row, column, digit;
};

struct sudoku_constraint {
    uint8_t kind;
    uint8_t unit; /* The number of the row, column or box. For a cell, it is the cell's row. */
    uint8_t item; /* The digit. For a cell, it is the cell's column. */
};

/* A branch point of a depth-first search. */
struct sudoku_guess {
    struct sudoku_candidate candidate;
    int mark;
};

struct sudoku_board {
    struct sudoku_shape shape;
    enum sudoku_deduction deduction;
    bool contradiction; /* Whether deduction has shown that there is no solution. */

    /* The ways of each constraint, as ways[unit][kind][item]. A way's bit is its digit for a cell,
     * and its place in reading order for a unit. */
    uint64_t (*ways)[SUDOKU_CONSTRAINT_KINDS][SUDOKU_MAX_SEARCH_SIZE];

    int first_candidate_count; /* The number of candidates that the clues left, counting the clues
                                  themselves. */
    /* The eliminated candidates, oldest first. */
    struct sudoku_candidate *trail;
    int eliminated; /* The length of the trail. A saved value of it is called a *mark*. */
    /* The constraints that have one way left, whose rivals are still to be eliminated. */
    struct sudoku_constraint *singles;
    int single_count;
    /* For each kind and unit, the digits that have lost a place since the unit was last checked for
     * locked candidates; and for each kind, the set of units that have such digits. */
    uint64_t unchecked[SUDOKU_CELL][SUDOKU_MAX_SEARCH_SIZE], unchecked_units[SUDOKU_CELL];
    /* A stack for a search to use, with room for one guess for each cell. */
    struct sudoku_guess *guesses;

    /* Each number's quotient and remainder by a box's height and width. They are stored so that the
     * inner loops need not divide. */
    struct sudoku_division {
        uint8_t quotient, remainder;
    } by_height[SUDOKU_MAX_SEARCH_SIZE], by_width[SUDOKU_MAX_SEARCH_SIZE];
    uint64_t first_column_of_box; /* The places in a box that make up its first column. */
};

/* Returns a board that holds these clues and all that can be deduced from them, or NULL if memory
 * runs out. The clues must be in range and must not clash. Release the board with
 * sudoku_board_close. */
struct sudoku_board *sudoku_board_open(struct sudoku_shape shape, const uint8_t *cells,
                                       enum sudoku_deduction deduction);
void sudoku_board_close(struct sudoku_board *board);

/* The first function places a candidate, by eliminating its rivals, and the second eliminates one.
 * Both leave the consequences to sudoku_board_deduce. */
void sudoku_board_place(struct sudoku_board *board, struct sudoku_candidate candidate);
void sudoku_board_eliminate(struct sudoku_board *board, struct sudoku_candidate candidate);

/* Deduces until nothing more follows. Returns false on a contradiction, which only an undo
 * clears. */
bool sudoku_board_deduce(struct sudoku_board *board);

/* Goes back to a mark that was taken after a deduction without contradiction. */
void sudoku_board_undo(struct sudoku_board *board, int mark);

/* Returns the candidate that bit `way` of a constraint stands for. */
struct sudoku_candidate sudoku_board_candidate(const struct sudoku_board *board,
                                               struct sudoku_constraint constraint, int way);

/* Two orders in which to break ties between kinds of constraint. Depth-first search on a board uses
 * the first, and Dancing Links the second. */
static const uint8_t sudoku_boxes_before_rows[] = {SUDOKU_CELL, SUDOKU_BOX, SUDOKU_COLUMN,
                                                   SUDOKU_ROW};
static const uint8_t sudoku_rows_before_boxes[] = {SUDOKU_CELL, SUDOKU_ROW, SUDOKU_COLUMN,
                                                   SUDOKU_BOX};

/* Returns the constraint with the fewest ways, among those that have at least two. Ties go to the
 * first by `kind_order`, and then by unit and item. If the board is solved, the result is
 * arbitrary. */
struct sudoku_constraint sudoku_board_most_constrained(const struct sudoku_board *board,
                                                       const uint8_t *kind_order);

/* Writes the cells that are down to one digit, and blanks for the rest. */
void sudoku_board_write(const struct sudoku_board *board, uint8_t *cells);

static inline uint64_t sudoku_board_ways(const struct sudoku_board *board,
                                         struct sudoku_constraint constraint)
{
    return board->ways[constraint.unit][constraint.kind][constraint.item];
}

/* Returns the digits that a cell may still hold. */
static inline uint64_t sudoku_board_digits(const struct sudoku_board *board, int row, int column)
{
    return board->ways[row][SUDOKU_CELL][column];
}

/* Returns how many candidates must still be eliminated, which is 0 when the board is solved. */
static inline int sudoku_board_surplus(const struct sudoku_board *board)
{
    return board->first_candidate_count - board->eliminated - sudoku_cell_count(board->shape);
}

static inline uint64_t sudoku_bit(int index)
{
    return UINT64_C(1) << index;
}

/* Returns a word whose lowest `count` bits are set. `count` may be up to 64. */
static inline uint64_t sudoku_low_bits(int count)
{
    return count < 64 ? sudoku_bit(count) - 1 : UINT64_MAX;
}

static inline bool sudoku_several_bits(uint64_t bits)
{
    return (bits & (bits - 1)) != 0;
}

#endif
