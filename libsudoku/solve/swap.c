/* Local search, for a large grid with few clues. Such a grid has very many solutions, yet a search
 * that fills cell after cell keeps reaching dead ends near the last cells. This search fills every
 * box at once, with no regard for the lines, and then swaps digits within boxes until no line
 * repeats one. A swap along a row leaves all rows as they were, so a repeat can move from column to
 * column at no cost until it meets a column that lacks its digit; and likewise the other way round.
 *
 * It can find a few solutions, but can never prove that there are no more. */
#include "libsudoku/random.h"
#include "libsudoku/solve/methods.h"

enum {
    MAX_SIZE = SUDOKU_MAX_SEARCH_SIZE,
    ELIMINATED_FAULTS = 2,
    STEPS_PER_TRIAL = 10,
    STEPS_PER_CELL = 3
};

struct filling {
    const struct sudoku_board *board;
    struct sudoku_random random;
    /* For each box, its unsolved cells and the digits that they hold now. */
    struct sudoku_candidate open[MAX_SIZE][MAX_SIZE];
    int open_count[MAX_SIZE];
    /* How often each line holds each digit in those cells. */
    int in_row[MAX_SIZE][MAX_SIZE], in_column[MAX_SIZE][MAX_SIZE];
};

static void count_in_lines(struct filling *filling, struct sudoku_candidate at, int change)
{
    filling->in_row[at.row][at.digit] += change;
    filling->in_column[at.column][at.digit] += change;
}

/* Returns the cost of a digit in a cell: the number of its copies in the cell's row and column, and
 * more if the board has eliminated it there. */
static inline int faults(const struct filling *filling, struct sudoku_candidate at, int digit)
{
    bool eliminated = !(sudoku_board_digits(filling->board, at.row, at.column) & sudoku_bit(digit));
    return filling->in_row[at.row][digit] + filling->in_column[at.column][digit] +
           ELIMINATED_FAULTS * eliminated;
}

static void fill_box(struct filling *filling, int box)
{
    const struct sudoku_board *board = filling->board;
    struct sudoku_constraint constraint = {SUDOKU_BOX, (uint8_t)box, 0};
    uint64_t lacking = sudoku_low_bits(board->shape.size);
    int count = 0, order[MAX_SIZE];
    for (int place = 0; place < board->shape.size; place++) {
        struct sudoku_candidate at = sudoku_board_candidate(board, constraint, place);
        uint64_t digits = sudoku_board_digits(board, at.row, at.column);
        if (sudoku_several_bits(digits))
            filling->open[box][count++] = at;
        else
            lacking &= ~digits;
    }
    filling->open_count[box] = count;
    sudoku_random_order(&filling->random, order, count);
    for (int i = 0; i < count; i++, lacking &= lacking - 1) {
        struct sudoku_candidate *at = &filling->open[box][order[i]];
        at->digit = (uint8_t)__builtin_ctzll(lacking);
        count_in_lines(filling, *at, 1);
    }
}

/* Chooses a cell of the same box to swap with, or returns `cell` itself for no swap. It takes the
 * swap that removes the most faults, or at least adds none. Such swaps alone can go round in
 * circles, so now and then it takes a random cell. */
static struct sudoku_candidate *choose_partner(struct filling *filling, int box,
                                               struct sudoku_candidate *cell)
{
    if (sudoku_random_below(&filling->random, 2 * filling->board->shape.size) == 0)
        return &filling->open[box][sudoku_random_below(&filling->random, filling->open_count[box])];
    struct sudoku_candidate *best = cell;
    int least_cost = 0, ties = 0, own = faults(filling, *cell, cell->digit);
    for (int i = 0; i < filling->open_count[box]; i++) {
        struct sudoku_candidate *other = &filling->open[box][i];
        /* The counts include each digit's own present place, which is no fault. The last term
         * corrects for that. */
        int shared = (other->row == cell->row) + (other->column == cell->column);
        int cost = faults(filling, *cell, other->digit) + faults(filling, *other, cell->digit) -
                   own - faults(filling, *other, other->digit) + 2 * (2 - shared);
        if (other == cell || cost > least_cost)
            continue;
        ties = cost < least_cost ? 1 : ties + 1;
        least_cost = cost;
        if (sudoku_random_below(&filling->random, ties) == 0)
            best = other;
    }
    return best;
}

static void change_digit(struct filling *filling, struct sudoku_candidate *cell, uint8_t digit)
{
    count_in_lines(filling, *cell, -1);
    cell->digit = digit;
    count_in_lines(filling, *cell, 1);
}

/* Tries a swap for each faulty cell of a box, and returns how many cells were faulty. */
static int repair_box(struct filling *filling, int box)
{
    enum { ITSELF = 2 }; /* A cell is counted in its own row and its own column. */
    int faulty = 0;
    for (int i = 0; i < filling->open_count[box]; i++) {
        struct sudoku_candidate *cell = &filling->open[box][i];
        if (faults(filling, *cell, cell->digit) > ITSELF) {
            struct sudoku_candidate *partner = choose_partner(filling, box, cell);
            uint8_t digit = cell->digit;
            change_digit(filling, cell, partner->digit);
            change_digit(filling, partner, digit);
            faulty++;
        }
    }
    return faulty;
}

/* Swaps digits until no box has a fault. Returns false if the run ends first. */
static bool repair_grid(struct filling *filling, struct sudoku_run *run)
{
    int n = filling->board->shape.size;
    for (int box = 0, faultless = 0; faultless < n; box = (box + 1) % n) {
        int faulty = repair_box(filling, box);
        faultless = faulty ? 0 : faultless + 1;
        int steps = 1 + filling->open_count[box] * (STEPS_PER_CELL + faulty * STEPS_PER_TRIAL);
        if (!sudoku_run_spend(run, (uint64_t)steps))
            return false;
    }
    return true;
}

/* Hashes a filling, to recognise a solution that was found before. A collision can make the search
 * overlook a new solution, but never count one twice. */
static uint64_t hash_filling(const struct filling *filling)
{
    uint64_t hash = 0;
    for (int box = 0; box < filling->board->shape.size; box++)
        for (int i = 0; i < filling->open_count[box]; i++)
            hash = sudoku_random_next(&(struct sudoku_random){hash + filling->open[box][i].digit});
    return hash;
}

static void write_filling(const struct filling *filling, uint8_t *cells)
{
    int n = filling->board->shape.size;
    sudoku_board_write(filling->board, cells);
    for (int box = 0; box < n; box++) {
        for (int i = 0; i < filling->open_count[box]; i++) {
            struct sudoku_candidate at = filling->open[box][i];
            cells[at.row * n + at.column] = (uint8_t)(at.digit + 1);
        }
    }
}

void sudoku_swap(const struct sudoku_board *board, struct sudoku_run *run)
{
    struct filling filling = {.board = board, .random = {run->search.order}};
    for (int box = 0; box < board->shape.size; box++)
        fill_box(&filling, box);
    uint64_t hashes[SUDOKU_MAX_SWAP_SOLUTIONS];
    for (int found = 0; found < SUDOKU_MAX_SWAP_SOLUTIONS && repair_grid(&filling, run);) {
        int same = 0;
        hashes[found] = hash_filling(&filling);
        while (hashes[same] != hashes[found])
            same++;
        if (same == found) {
            found++;
            if (sudoku_run_wants_grid(run))
                write_filling(&filling, run->solution);
            if (!sudoku_run_count(run))
                return;
        }
        /* Refilling one box at random is enough to lead to another solution. */
        int box = sudoku_random_below(&filling.random, board->shape.size);
        for (int i = 0; i < filling.open_count[box]; i++)
            count_in_lines(&filling, filling.open[box][i], -1);
        fill_box(&filling, box);
    }
}
