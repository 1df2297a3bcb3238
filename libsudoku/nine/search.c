/* Depth-first search over the boards of board.h.
 *
 * A guess splits a board in two: a cell takes its lowest candidate, or loses it. Each solution lies
 * in exactly one half, so counts are exact. The first half is settled into the next level of the
 * stack and the second in place, so no board is ever copied; and as each level fixes one more cell,
 * the stack is at most 81 deep.
 */
#include "board.h"
#include "nine.h"

enum {
    CELLS = 81,
    POLL_GUESSES = 256, /* under 100 microseconds with AVX2; also all that a brief search gets */
};

struct level {
    struct nine_board board;
    uint16_t *guessed; /* a cell of the board, while the levels above try its lowest candidate */
    uint16_t others;   /* its other candidates */
};

/* Where a box starts in a grid, and where a place lies from there. */
static const uint8_t box_starts[NINE_BOXES] = {0, 3, 6, 27, 30, 33, 54, 57, 60};
static const uint8_t place_offsets[NINE_PLACES] = {0, 1, 2, 9, 10, 11, 18, 19, 20};

/* A clue out of range gets no candidate, which the first round finds, as it does a clash. */
static void read_clues(const uint8_t *cells, struct nine_board *board)
{
    static const uint16_t candidates[256] = {NINE_ALL_DIGITS, 1, 2, 4, 8, 16, 32, 64, 128, 256};

    *board = (struct nine_board){0};
    for (int box = 0; box < NINE_BOXES; box++) {
        const uint8_t *clues = cells + box_starts[box];
#pragma GCC unroll 9
        for (int place = 0; place < NINE_PLACES; place++)
            board->cells[place][nine_lane(box)] = candidates[clues[place_offsets[place]]];
    }
}

static void write_solution(const struct nine_board *board, uint8_t *solution)
{
    for (int box = 0; box < NINE_BOXES; box++) {
        uint8_t *digits = solution + box_starts[box];
#pragma GCC unroll 9
        for (int place = 0; place < NINE_PLACES; place++)
            digits[place_offsets[place]] =
                (uint8_t)(__builtin_ctz(board->cells[place][nine_lane(box)]) + 1);
    }
}

static unsigned without_lowest(unsigned digits)
{
    return digits & (digits - 1);
}

/* Three digits that a box confines to one triad fill it, and four cannot fit. Returns whether that
 * removed a candidate. */
static bool fill_triads(struct nine_board *board, struct nine_lines lines)
{
    bool changed = false;
    for (int box = 0; box < NINE_BOXES; box++) {
        int lane = nine_lane(box);
        unsigned triads[3] = {nine_triad(board, lane, lines, 0), nine_triad(board, lane, lines, 1),
                              nine_triad(board, lane, lines, 2)};
        unsigned spread = (triads[0] & triads[1]) | (triads[2] & (triads[0] | triads[1]));
        for (int line = 0; line < 3; line++) {
            unsigned confined = triads[line] & ~spread;
            unsigned beyond_two = without_lowest(without_lowest(confined));
            unsigned fitting = without_lowest(beyond_two) ? 0 : confined;
            if (beyond_two && fitting != triads[line]) {
                nine_keep_in_triad(board, lane, lines, line, (int)fitting);
                changed = true;
            }
        }
    }
    return changed;
}

static bool must_stop(const struct sudoku_search *search, uint64_t guesses)
{
    return guesses % POLL_GUESSES == 0 && (search->brief || sudoku_stop_requested(search->stop));
}

static struct sudoku_outcome explore(int (*settle)(const struct nine_board *, struct nine_board *),
                                     const uint8_t *cells, const struct sudoku_search *search,
                                     uint8_t *solution)
{
    struct sudoku_outcome outcome = {0};
    struct level stack[CELLS + 1], *top = stack;
    const struct nine_board *next = &top->board;

    read_clues(cells, &top->board);
    while (outcome.solutions < search->limit) {
        int cell = settle(next, &top->board);
        next = &top->board;
        if (cell < 0) {
            if (cell == NINE_SOLVED && outcome.solutions++ == 0)
                write_solution(&top->board, solution);
            if (top == stack)
                break;
            top--;
            *top->guessed = top->others;
            next = &top->board;
            continue;
        }

        top->guessed = &top->board.cells[cell / NINE_LANES][cell % NINE_LANES];
        top->others = (uint16_t)without_lowest(*top->guessed);
        /* With no two-way guess the board is wide open, and a contradiction that the rounds miss
         * would be met again under millions of unrelated guesses. Elsewhere this does not pay. */
        if (without_lowest(top->others) &&
            (fill_triads(&top->board, nine_rows) || fill_triads(&top->board, nine_columns)))
            continue;
        if (must_stop(search, ++outcome.guesses))
            return outcome;
        *top->guessed ^= top->others;
        top++;
    }
    outcome.finished = true;
    return outcome;
}

void sudoku_nine_solve_with(enum sudoku_kernel kernel, const uint8_t *cells,
                            const struct sudoku_search *search, uint8_t *solution,
                            struct sudoku_outcome *outcome)
{
    if (kernel == SUDOKU_KERNEL_VECTOR && sudoku_vector_available()) {
#ifdef __x86_64__
        *outcome = explore(sudoku_nine_settle_avx2, cells, search, solution);
        return;
#endif
    }
    *outcome = explore(sudoku_nine_settle_scalar, cells, search, solution);
}

void sudoku_nine_solve(const uint8_t *cells, const struct sudoku_search *search, uint8_t *solution,
                       struct sudoku_outcome *outcome)
{
    sudoku_nine_solve_with(SUDOKU_KERNEL_VECTOR, cells, search, solution, outcome);
}
