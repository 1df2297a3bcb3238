/* The planner's partly filled grid. It holds the digits that each cell may still take, its
 * candidates, and a trail from which changes can be undone. A cell is open until its digit has been
 * placed.
 *
 * Throughout the planner digits count from 0, and a set of them is a 64-bit word. A clue is a cell
 * of the input that holds a digit in range; a grid either keeps the clue or loses it. A valid grid
 * meets 4 N^2 constraints, each exactly once: every unit must hold every digit, and every cell must
 * hold a digit. */
#ifndef SUDOKU_NEAREST_BOARD_H
#define SUDOKU_NEAREST_BOARD_H

#include "libsudoku/grid.h"

enum {
    UNIT_KINDS = 3,
    CONSTRAINTS_PER_CELL = UNIT_KINDS + 1,
    MAX_UNITS = UNIT_KINDS * SUDOKU_MAX_SEARCH_SIZE
};

struct cell {
    uint64_t clue;       /* A set that holds the clue's digit, or is empty if there is no clue. */
    uint64_t candidates; /* The digits that it may take; just one after it is placed. */
    uint8_t unit[UNIT_KINDS]; /* Its row, column and box. */
    /* Its number in reading order. */
    uint16_t index;
};

/* An entry of the trail: a cell that lost candidates, and those that it had before. */
struct narrowing {
    struct cell *cell;
    uint64_t before;
};

/* A state of the board, to which sudoku_nearest_board_undo can return. */
struct board_mark {
    int open_count, trail_length, kept;
};

struct board {
    struct sudoku_shape shape;
    int cell_count;
    uint64_t all_digits;
    struct cell *cells;      /* All the cells, in reading order. */
    struct cell **open;      /* The open cells, followed by the placed ones, latest first. */
    struct narrowing *trail; /* Each entry removed a candidate, so N^3 entries are enough. */
    int open_count, trail_length;
    int kept;                   /* The number of clues that the placed cells keep. */
    uint64_t placed[MAX_UNITS]; /* The digits that are placed in each unit. */
    int failed_constraint;      /* The constraint that the last contradiction left unmet. */
};

/* Makes a board on which every cell is open and has every digit as a candidate. Returns false if
 * memory runs out. Otherwise, release it with sudoku_nearest_board_close. */
bool sudoku_nearest_board_open(struct board *board, struct sudoku_shape shape,
                               const uint8_t *input);
void sudoku_nearest_board_close(struct board *board);

/* Places naked and hidden singles until none is left, and adds its work to `steps`. Returns false
 * on a contradiction. Otherwise, no open cell is left with a candidate that is placed in one of its
 * units. */
bool sudoku_nearest_board_deduce(struct board *board, uint64_t *steps);

void sudoku_nearest_board_undo(struct board *board, struct board_mark mark);

static inline struct board_mark board_mark(const struct board *board)
{
    return (struct board_mark){board->open_count, board->trail_length, board->kept};
}

/* Removes an open cell's candidates that are not among `digits`. Returns whether it lost any. */
static inline bool board_narrow(struct board *board, struct cell *cell, uint64_t digits)
{
    if (!(cell->candidates & ~digits))
        return false;
    board->trail[board->trail_length++] = (struct narrowing){cell, cell->candidates};
    cell->candidates &= digits;
    return true;
}

static inline int constraint_of_unit(const struct board *board, int unit, int digit)
{
    return unit * board->shape.size + digit;
}

static inline int constraint_of_cell(const struct board *board, const struct cell *cell)
{
    return UNIT_KINDS * board->cell_count + cell->index;
}

/* Returns the union of the sets that `of_unit` holds for a cell's three units. */
static inline uint64_t digits_around(const struct cell *cell, const uint64_t *of_unit)
{
    return of_unit[cell->unit[0]] | of_unit[cell->unit[1]] | of_unit[cell->unit[2]];
}

static inline uint64_t digit_set(int digit)
{
    return (uint64_t)1 << digit;
}

static inline int lowest_digit(uint64_t digits)
{
    return __builtin_ctzll(digits);
}

/* The digits that occur at least once in a unit, and those that occur at least twice. */
struct occurrences {
    uint64_t once, twice;
};

static inline void add_occurrences(struct occurrences *seen, uint64_t digits)
{
    seen->twice |= seen->once & digits;
    seen->once |= digits;
}

#endif
