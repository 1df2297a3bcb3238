/* Runs the rounds of deduction that board.h describes, a box at a time. This is the plain twin of
 * propagate_avx2.c. */
#include <limits.h>
#include <stdbool.h>

#include "board.h"

static bool is_single(unsigned cell)
{
    return (cell & (cell - 1)) == 0;
}

static unsigned single_digits(const struct nine_board *board, int lane)
{
    unsigned digits = 0;
    for (int place = 0; place < NINE_PLACES; place++)
        digits |= is_single(board->cells[place][lane]) ? board->cells[place][lane] : 0;
    return digits;
}

/* Removes `digits` from the cells of a box that have some other candidate. */
static void remove_digits(struct nine_board *board, int lane, unsigned digits)
{
    for (int place = 0; place < NINE_PLACES; place++) {
        uint16_t cell = board->cells[place][lane], rest = (uint16_t)(cell & ~digits);
        board->cells[place][lane] = rest ? rest : cell;
    }
}

/* Does step 2 or 3 of a round, in the band or stack whose boxes lie `lane_step` apart from
 * `lane`. */
static void lock_candidates(struct nine_board *board, int lane, int lane_step,
                            struct nine_lines lines)
{
    uint16_t triads[3][3];
    for (int box = 0; box < 3; box++)
        for (int line = 0; line < 3; line++)
            triads[box][line] = nine_triad(board, lane + box * lane_step, lines, line);

    for (int box = 0; box < 3; box++) {
        const uint16_t *a = triads[(box + 1) % 3], *b = triads[(box + 2) % 3];
        for (int line = 0; line < 3; line++) {
            int next = (line + 1) % 3, last = (line + 2) % 3;
            nine_keep_in_triad(board, lane + box * lane_step, lines, line,
                               (a[next] & b[last]) | (a[last] & b[next]));
        }
    }
}

/* Does step 4 of a round in one box, and updates its single digits. Returns false if the board has
 * no solution. */
static bool place_digits(struct nine_board *board, int lane, unsigned *singles)
{
    unsigned seen = 0, spread = 0;
    for (int place = 0; place < NINE_PLACES; place++) {
        unsigned cell = board->cells[place][lane];
        if (!cell)
            return false;
        spread |= seen & cell;
        seen |= cell;
    }
    if (*singles & spread)
        return false;
    remove_digits(board, lane, spread);
    *singles = single_digits(board, lane);
    return (spread | *singles) == NINE_ALL_DIGITS;
}

/* Runs rounds until one finds no new single. Returns false if the board has no solution. */
static bool run_rounds(struct nine_board *board)
{
    unsigned singles[NINE_BOXES];
    for (int box = 0; box < NINE_BOXES; box++)
        singles[box] = single_digits(board, nine_lane(box));

    for (bool progress = true; progress;) {
        for (int box = 0; box < NINE_BOXES; box++)
            remove_digits(board, nine_lane(box), singles[box]);
        for (int band = 0; band < 3; band++)
            lock_candidates(board, band * NINE_BAND_LANES, 1, nine_rows);
        for (int stack = 0; stack < 3; stack++)
            lock_candidates(board, stack, NINE_BAND_LANES, nine_columns);

        progress = false;
        for (int box = 0; box < NINE_BOXES; box++) {
            unsigned known = singles[box];
            if (!place_digits(board, nine_lane(box), &singles[box]))
                return false;
            progress |= singles[box] != known;
        }
    }
    return true;
}

static int best_cell(const struct nine_board *board)
{
    /* Count the cells with a single candidate in each triad, and in each box, row and column. */
    int across[NINE_BOXES][3] = {0}, down[NINE_BOXES][3] = {0};
    int boxes[NINE_BOXES] = {0}, rows[3][3] = {0}, columns[3][3] = {0};
    for (int box = 0; box < NINE_BOXES; box++) {
        for (int place = 0; place < NINE_PLACES; place++) {
            int single = is_single(board->cells[place][nine_lane(box)]);
            across[box][place / 3] += single;
            down[box][place % 3] += single;
            boxes[box] += single;
            rows[box / 3][place / 3] += single;
            columns[box % 3][place % 3] += single;
        }
    }

    int best = NINE_SOLVED, least = INT_MAX;
    for (int place = 0; place < NINE_PLACES; place++) {
        for (int box = 0; box < NINE_BOXES; box++) {
            unsigned cell = board->cells[place][nine_lane(box)];
            if (is_single(cell))
                continue;
            int peers = boxes[box] + rows[box / 3][place / 3] - across[box][place / 3] +
                        columns[box % 3][place % 3] - down[box][place % 3];
            int key = __builtin_popcount(cell) << 8 | peers;
            if (key < least) {
                least = key;
                best = place * NINE_LANES + nine_lane(box);
            }
        }
    }
    return best;
}

int sudoku_nine_propagate_scalar(const struct nine_board *from, struct nine_board *to)
{
    *to = *from;
    return run_rounds(to) ? best_cell(to) : NINE_UNSOLVABLE;
}
