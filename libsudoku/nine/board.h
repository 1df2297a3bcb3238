/* The candidates of a 9x9 puzzle, and the deductions that both kernels make on them.
 *
 * A cell is a 16-bit word with bit d-1 set while digit d is a candidate. The words are stored by
 * their place in their box, and then by box, so that one vector holds one place of all nine boxes:
 *
 *       place in a box         lane of a box        cells[place], with its unused lanes 0
 *         +-------+           +----+----+----+
 *         | 0 1 2 |           |  0 |  1 |  2 |      | 0 1 2 . | 4 5 6 . | 8 9 10 . | . . . . |
 *         | 3 4 5 |           |  4 |  5 |  6 |        band 0    band 1    band 2
 *         | 6 7 8 |           |  8 |  9 | 10 |
 *         +-------+           +----+----+----+
 *
 * A triad is the three cells that a box shares with a row or a column. A round has four steps:
 *
 *   1. A digit that is a cell's only candidate is removed from the box's other cells, except
 *      those that would become empty. Step 4 detects that contradiction.
 *   2. In a band, a digit takes three triads, one in each row and each box. It is removed from
 *      every triad that is part of no such choice.
 *   3. The same is done for the columns of a stack.
 *   4. A digit with one place left in its box takes that cell. The board has no solution if a
 *      box has no place for a digit, or two places for a digit of step 1, if two digits take one
 *      cell, or if a cell is empty.
 *
 * Singles in rows and columns need no step of their own. Once a digit has one place in a box, steps
 * 2 and 3 clear it from the rest of that row and column. Once it has one place in a row or column,
 * they clear it from the rest of that box.
 *
 * No step removes a digit that a solution uses. Rounds repeat until one gives no box a new single
 * digit, even if further rounds could still remove candidates. If every cell is then single, the
 * board is a solution: the last round found those same digits in step 1, each just once in its box
 * by step 4, so it began with a full grid; and steps 2 and 3 empty a cell of any full grid that
 * repeats a digit in a line. */
#ifndef SUDOKU_NINE_BOARD_H
#define SUDOKU_NINE_BOARD_H

#include <stdalign.h>
#include <stdint.h>

enum {
    NINE_BOXES = 9,
    NINE_PLACES = 9,
    NINE_LANES = 16,
    NINE_BAND_LANES = 4,
    NINE_ALL_DIGITS = 0x1ff,
    NINE_UNSOLVABLE = -1,
    NINE_SOLVED = -2,
};

struct nine_board {
    alignas(32) uint16_t cells[NINE_PLACES][NINE_LANES];
};

/* Returns the lane of a box. Boxes are numbered in reading order. */
static inline int nine_lane(int box)
{
    return box / 3 * NINE_BAND_LANES + box % 3;
}

static inline int nine_box(int lane)
{
    return lane / NINE_BAND_LANES * 3 + lane % NINE_BAND_LANES;
}

/* Selects the rows or the columns of a box. `between` is the distance in places from one line to
 * the next, and `along` the distance from one cell of a line to the next. */
struct nine_lines {
    int between, along;
};

static const struct nine_lines nine_rows = {3, 1}, nine_columns = {1, 3};

/* Returns the digits that are candidates in any cell of a triad. */
static inline uint16_t nine_triad(const struct nine_board *board, int lane, struct nine_lines lines,
                                  int line)
{
    int place = line * lines.between;
    return board->cells[place][lane] | board->cells[place + lines.along][lane] |
           board->cells[place + 2 * lines.along][lane];
}

static inline void nine_keep_in_triad(struct nine_board *board, int lane, struct nine_lines lines,
                                      int line, int digits)
{
    for (int i = 0; i < 3; i++)
        board->cells[line * lines.between + i * lines.along][lane] &= (uint16_t)digits;
}

/* Runs rounds on `from` and stores the result in `to`, which may be the same board. Returns
 * NINE_UNSOLVABLE, leaving `to` undefined, or NINE_SOLVED, or the cell to guess at as place *
 * NINE_LANES
 * + lane.
 *
 * The cell to guess at is an open cell with the fewest candidates; among those, the one with the
 * most open cells in its row, column and box, since a guess there removes the most candidates; then
 * the first by place and lane. */
int sudoku_nine_propagate_scalar(const struct nine_board *from, struct nine_board *to);

/* The vector twin of the function above. It exists only on x86-64, and may be called only if
 * sudoku_vector_available returns true. */
int sudoku_nine_propagate_avx2(const struct nine_board *from, struct nine_board *to);

#endif
