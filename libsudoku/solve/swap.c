/* Local search, for a large grid with few clues. That has solutions in plenty, yet a search that
 * fills cell after cell keeps reaching dead ends near the last cells. This one fills every box at
 * once, with no regard for the lines, and then swaps digits within boxes until no line repeats one.
 * A swap along a row leaves all rows as they were, so a repeat can move from column to column at no
 * cost until it meets a column that lacks its digit; and likewise the other way round.
 *
 * It can reach a small limit of solutions, but never prove that there are no more. */
#include "libsudoku/random.h"
#include "libsudoku/solve/methods.h"

enum { MOST = SUDOKU_MAX_SEARCH_SIZE, STRUCK_FAULTS = 2, STEPS_PER_TRIAL = 10, STEPS_PER_LOOK = 3 };

struct filling {
    const struct sudoku_board *board;
    struct sudoku_random random;
    struct sudoku_choice open[MOST][MOST]; /* by box: the unsolved cells, and what they hold now */
    int open_count[MOST];
    int in_row[MOST][MOST], in_column[MOST][MOST]; /* how often, by digit, in those cells */
};

static void count_in_lines(struct filling *filling, struct sudoku_choice at, int change)
{
    filling->in_row[at.row][at.digit] += change;
    filling->in_column[at.column][at.digit] += change;
}

/* The cost of a digit in a cell: its copies in the two lines, and more if it is struck out. */
static inline int faults(const struct filling *filling, struct sudoku_choice at, int digit)
{
    bool struck = !(sudoku_board_digits(filling->board, at.row, at.column) & sudoku_bit(digit));
    return filling->in_row[at.row][digit] + filling->in_column[at.column][digit] +
           STRUCK_FAULTS * struck;
}

static void fill_box(struct filling *filling, int box)
{
    const struct sudoku_board *board = filling->board;
    struct sudoku_need need = {SUDOKU_BOX, (uint8_t)box, 0};
    uint64_t lacking = sudoku_low_bits(board->shape.size);
    int count = 0, order[MOST];
    for (int place = 0; place < board->shape.size; place++) {
        struct sudoku_choice at = sudoku_board_choice(board, need, place);
        uint64_t digits = sudoku_board_digits(board, at.row, at.column);
        if (sudoku_several_bits(digits))
            filling->open[box][count++] = at;
        else
            lacking &= ~digits;
    }
    filling->open_count[box] = count;
    sudoku_random_order(&filling->random, order, count);
    for (int i = 0; i < count; i++, lacking &= lacking - 1) {
        struct sudoku_choice *at = &filling->open[box][order[i]];
        at->digit = (uint8_t)__builtin_ctzll(lacking);
        count_in_lines(filling, *at, 1);
    }
}

/* The cell of the same box to swap with: one that removes the most faults, or adds none. Such swaps
 * alone can go round in circles, so now and then it is any cell. `cell` itself means no swap. */
static struct sudoku_choice *choose_partner(struct filling *filling, int box,
                                            struct sudoku_choice *cell)
{
    if (sudoku_random_below(&filling->random, 2 * filling->board->shape.size) == 0)
        return &filling->open[box][sudoku_random_below(&filling->random, filling->open_count[box])];
    struct sudoku_choice *best = cell;
    int least_cost = 0, ties = 0, own = faults(filling, *cell, cell->digit);
    for (int i = 0; i < filling->open_count[box]; i++) {
        struct sudoku_choice *other = &filling->open[box][i];
        /* The counts include each digit in its old lines, where it is no fault of its own. */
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

static void change_digit(struct filling *filling, struct sudoku_choice *cell, uint8_t digit)
{
    count_in_lines(filling, *cell, -1);
    cell->digit = digit;
    count_in_lines(filling, *cell, 1);
}

/* Tries a swap for each cell of a box that is at fault, and returns how many were. */
static int repair_box(struct filling *filling, int box)
{
    enum { ITSELF = 2 }; /* a cell is counted in its own row and column */
    int faulty = 0;
    for (int i = 0; i < filling->open_count[box]; i++) {
        struct sudoku_choice *cell = &filling->open[box][i];
        if (faults(filling, *cell, cell->digit) > ITSELF) {
            struct sudoku_choice *partner = choose_partner(filling, box, cell);
            uint8_t digit = cell->digit;
            change_digit(filling, cell, partner->digit);
            change_digit(filling, partner, digit);
            faulty++;
        }
    }
    return faulty;
}

/* False if the run ends before all boxes are free of faults. */
static bool repair_grid(struct filling *filling, struct sudoku_run *run)
{
    int n = filling->board->shape.size;
    for (int box = 0, faultless = 0; faultless < n; box = (box + 1) % n) {
        int faulty = repair_box(filling, box);
        faultless = faulty ? 0 : faultless + 1;
        int steps = 1 + filling->open_count[box] * (STEPS_PER_LOOK + faulty * STEPS_PER_TRIAL);
        if (!sudoku_run_spend(run, (uint64_t)steps))
            return false;
    }
    return true;
}

/* Fillings with different hashes are different, so a collision can only miss a solution. */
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
            struct sudoku_choice at = filling->open[box][i];
            cells[at.row * n + at.column] = (uint8_t)(at.digit + 1);
        }
    }
}

void sudoku_swap(const struct sudoku_board *board, struct sudoku_run *run)
{
    struct filling filling = {.board = board, .random = {run->search.order}};
    for (int box = 0; box < board->shape.size; box++)
        fill_box(&filling, box);
    uint64_t hashes[SUDOKU_MOST_BY_SWAPS];
    for (int found = 0; found < SUDOKU_MOST_BY_SWAPS && repair_grid(&filling, run);) {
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
