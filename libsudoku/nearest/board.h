/* A partly filled grid: the digits that each cell may still take, and a trail to undo changes.
 *
 * Throughout the planner digits count from 0, and a set of them is a 64-bit word. A clue is a cell
 * of the input that holds a digit in range; a grid keeps the clue or loses it. A valid grid meets
 * 4 N^2 needs, each exactly once: every unit needs every digit, and every square needs a digit. */
#ifndef SUDOKU_NEAREST_BOARD_H
#define SUDOKU_NEAREST_BOARD_H

#include "libsudoku/grid.h"

enum { KINDS = 3, NEEDS_PER_CELL = KINDS + 1, MOST_UNITS = KINDS * SUDOKU_MAX_SEARCH_SIZE };

struct square {
    uint64_t clue;       /* a set of one digit, or of none */
    uint64_t options;    /* one digit once it is placed */
    uint8_t unit[KINDS]; /* its row, column and box */
    uint16_t cell;
};

struct narrowing {
    struct square *square;
    uint64_t before;
};

/* All that it takes to return to an earlier board. */
struct board_mark {
    int open_count, trail_length, kept;
};

struct board {
    struct sudoku_shape shape;
    int cells;
    uint64_t all_digits;
    struct square *squares;  /* in reading order */
    struct square **open;    /* the open squares, then the placed ones, latest first */
    struct narrowing *trail; /* each entry took a digit from a square, so N^3 is room enough */
    int open_count, trail_length;
    int kept;                    /* clues that placed squares keep */
    uint64_t placed[MOST_UNITS]; /* the digits placed in each unit */
    int dead_end;                /* the need that the last contradiction left unmet */
};

/* Every square starts open, with all options. False when memory runs out. */
bool sudoku_nearest_board_open(struct board *board, struct sudoku_shape shape,
                               const uint8_t *cells);
void sudoku_nearest_board_close(struct board *board);

/* Places naked and hidden singles until none is left, and adds its work to `steps`. False at a
 * contradiction. After true, no open square has an option that is placed in one of its units. */
bool sudoku_nearest_board_deduce(struct board *board, uint64_t *steps);

void sudoku_nearest_board_undo(struct board *board, struct board_mark mark);

static inline struct board_mark board_mark(const struct board *board)
{
    return (struct board_mark){board->open_count, board->trail_length, board->kept};
}

/* Leaves an open square only its options among `digits`. True if it lost any. */
static inline bool board_narrow(struct board *board, struct square *square, uint64_t digits)
{
    if (!(square->options & ~digits))
        return false;
    board->trail[board->trail_length++] = (struct narrowing){square, square->options};
    square->options &= digits;
    return true;
}

static inline int need_of_unit(const struct board *board, int unit, int digit)
{
    return unit * board->shape.size + digit;
}

static inline int need_of_square(const struct board *board, const struct square *square)
{
    return KINDS * board->cells + square->cell;
}

/* The union of the sets that `of_unit` holds for a square's three units. */
static inline uint64_t digits_around(const struct square *square, const uint64_t *of_unit)
{
    return of_unit[square->unit[0]] | of_unit[square->unit[1]] | of_unit[square->unit[2]];
}

static inline uint64_t digit_set(int digit)
{
    return (uint64_t)1 << digit;
}

static inline int lowest_digit(uint64_t digits)
{
    return __builtin_ctzll(digits);
}

/* How often each digit occurs in one unit. */
struct occurrences {
    uint64_t once, twice; /* at least */
};

static inline void add_occurrences(struct occurrences *seen, uint64_t digits)
{
    seen->twice |= seen->once & digits;
    seen->once |= digits;
}

#endif
