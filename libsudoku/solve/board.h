/* A puzzle in the middle of being solved, with the deductions that need no guess.
 *
 * A *choice* is one digit in one cell. A *need* is something that a solution does exactly once:
 * fill a certain cell, or put a certain digit in a certain row, column or box. So each choice meets
 * four needs, and the choices still open to a need are its *ways*, one bit each. Two choices that
 * meet the same need are *rivals*.
 *
 * The only change ever made to a board is to strike out a choice, and each is kept on a trail, so
 * a search can go back to any earlier state. Digits count from 0 here. */
#ifndef SUDOKU_SOLVE_BOARD_H
#define SUDOKU_SOLVE_BOARD_H

#include "libsudoku/grid.h"

enum sudoku_deduction { SUDOKU_SINGLES, SUDOKU_CROSS_CHECKS };

/* The fourth kind of need, after those of enum sudoku_unit_kind. */
enum { SUDOKU_CELL = SUDOKU_BOX + 1, SUDOKU_NEED_KINDS };

struct sudoku_choice {
    uint8_t row, column, digit;
};

struct sudoku_need {
    uint8_t kind;
    uint8_t unit; /* which row, column or box; for a cell, its row */
    uint8_t item; /* which digit; for a cell, its column */
};

/* A branch point of a depth-first search. */
struct sudoku_guess {
    struct sudoku_choice choice;
    int mark;
};

struct sudoku_board {
    struct sudoku_shape shape;
    enum sudoku_deduction deduction;
    bool contradiction; /* deduction has shown that there is no solution */

    /* A way's bit is its digit for a cell, and its place in reading order for a unit. */
    uint64_t (*ways)[SUDOKU_NEED_KINDS][SUDOKU_MAX_SEARCH_SIZE]; /* by unit, kind and item */

    int choices; /* that the clues left open, their own included */
    struct sudoku_choice *trail;
    int struck;                  /* the trail's length; a value of it is a *mark* */
    struct sudoku_need *singles; /* needs that are down to one way, whose rivals still stand */
    int single_count;
    /* By unit, the digits that have lost a place since their last cross-check; and those units. */
    uint64_t unchecked[SUDOKU_CELL][SUDOKU_MAX_SEARCH_SIZE], unchecked_units[SUDOKU_CELL];
    struct sudoku_guess *guesses; /* room for one a cell, for a search to use */

    /* Quotients and remainders by the box's sides, which spare the inner loops their divisions. */
    struct sudoku_division {
        uint8_t quotient, remainder;
    } by_height[SUDOKU_MAX_SEARCH_SIZE], by_width[SUDOKU_MAX_SEARCH_SIZE];
    uint64_t first_of_rows; /* the places in a box that make up its first column */
};

/* A board that holds these clues, which must be in range and not clash, and all that follows from
 * them. NULL when memory runs out. */
struct sudoku_board *sudoku_board_open(struct sudoku_shape shape, const uint8_t *cells,
                                       enum sudoku_deduction deduction);
void sudoku_board_close(struct sudoku_board *board);

/* Make a choice or rule it out, leaving the consequences to sudoku_board_deduce. */
void sudoku_board_place(struct sudoku_board *board, struct sudoku_choice choice);
void sudoku_board_strike(struct sudoku_board *board, struct sudoku_choice choice);

/* Deduces until nothing more follows. False on a contradiction, which only an undo clears. */
bool sudoku_board_deduce(struct sudoku_board *board);

/* Goes back to a mark that was taken after a deduction without contradiction. */
void sudoku_board_undo(struct sudoku_board *board, int mark);

/* The choice that is bit `way` of a need. */
struct sudoku_choice sudoku_board_choice(const struct sudoku_board *board, struct sudoku_need need,
                                         int way);

/* Orders of the kinds of need: that of depth-first search on a board, and that of Dancing Links. */
static const uint8_t sudoku_boxes_before_rows[] = {SUDOKU_CELL, SUDOKU_BOX, SUDOKU_COLUMN,
                                                   SUDOKU_ROW};
static const uint8_t sudoku_rows_before_boxes[] = {SUDOKU_CELL, SUDOKU_ROW, SUDOKU_COLUMN,
                                                   SUDOKU_BOX};

/* A need with the fewest ways above one; any need if the board is solved. Of equals, it is the
 * first by `kind_order`, and then by unit and item. */
struct sudoku_need sudoku_board_tightest(const struct sudoku_board *board,
                                         const uint8_t *kind_order);

/* Writes the cells that are down to one digit, and blanks for the rest. */
void sudoku_board_write(const struct sudoku_board *board, uint8_t *cells);

static inline uint64_t sudoku_board_ways(const struct sudoku_board *board, struct sudoku_need need)
{
    return board->ways[need.unit][need.kind][need.item];
}

/* The digits that a cell may still hold. */
static inline uint64_t sudoku_board_digits(const struct sudoku_board *board, int row, int column)
{
    return board->ways[row][SUDOKU_CELL][column];
}

/* How many choices must still be struck out: 0 when the board is solved. */
static inline int sudoku_board_surplus(const struct sudoku_board *board)
{
    return board->choices - board->struck - sudoku_cell_count(board->shape);
}

static inline uint64_t sudoku_bit(int index)
{
    return UINT64_C(1) << index;
}

/* The lowest `count` bits, up to 64. */
static inline uint64_t sudoku_low_bits(int count)
{
    return count < 64 ? sudoku_bit(count) - 1 : UINT64_MAX;
}

static inline bool sudoku_several_bits(uint64_t bits)
{
    return (bits & (bits - 1)) != 0;
}

#endif
