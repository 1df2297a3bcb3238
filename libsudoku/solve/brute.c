/* Plain backtracking: fill the blanks in reading order, each with the lowest digit that its row,
 * column and box lack, and go back when there is none. It deduces nothing. */
#include <stdlib.h>
#include <string.h>

#include "libsudoku/solve/methods.h"

enum { STEPS_PER_MOVE = 8 };

struct blank {
    int cell;
    uint64_t *row, *column, *box; /* The digits that the cell's three units hold. */
    uint64_t digit; /* The digit being tried, as a bit, or 0 while the cell is empty. */
    uint64_t untried;
};

/* Puts the digit into its units, or takes it out again. */
static void toggle(const struct blank *blank)
{
    *blank->row ^= blank->digit;
    *blank->column ^= blank->digit;
    *blank->box ^= blank->digit;
}

static void search(struct sudoku_shape shape, const uint8_t *cells, struct blank *blanks, int count,
                   struct sudoku_run *run)
{
    uint64_t all = sudoku_low_bits(shape.size);
    for (int depth = 0; sudoku_run_spend(run, STEPS_PER_MOVE);) {
        if (depth < count) {
            struct blank *next = &blanks[depth++];
            next->digit = 0;
            next->untried = all & ~(*next->row | *next->column | *next->box);
        } else {
            if (sudoku_run_wants_grid(run)) {
                memcpy(run->solution, cells, (size_t)sudoku_cell_count(shape));
                for (int i = 0; i < count; i++)
                    run->solution[blanks[i].cell] = (uint8_t)(1 + __builtin_ctzll(blanks[i].digit));
            }
            if (!sudoku_run_count(run))
                return;
        }

        while (depth > 0 && !blanks[depth - 1].untried)
            toggle(&blanks[--depth]);
        if (depth == 0) {
            run->outcome.finished = true;
            return;
        }
        struct blank *last = &blanks[depth - 1];
        toggle(last);
        last->digit = last->untried & -last->untried;
        last->untried ^= last->digit;
        toggle(last);
        run->outcome.guesses += last->untried != 0;
    }
}

void sudoku_brute(struct sudoku_shape shape, const uint8_t *cells, struct sudoku_run *run)
{
    /* The run does not own this array. While its address stays in this file, the compiler knows
     * that `toggle` cannot change it, and makes a shorter loop. */
    struct blank *blanks = malloc((size_t)sudoku_cell_count(shape) * sizeof *blanks);
    if ((run->out_of_memory = !blanks))
        return;
    uint64_t held[3][SUDOKU_MAX_SEARCH_SIZE] = {{0}};
    int count = 0;
    for (int cell = 0; cell < sudoku_cell_count(shape); cell++) {
        struct blank at = {
            .cell = cell,
            .row = &held[SUDOKU_ROW][cell / shape.size],
            .column = &held[SUDOKU_COLUMN][cell % shape.size],
            .box = &held[SUDOKU_BOX][sudoku_box_of(shape, cell)],
        };
        if (cells[cell] == SUDOKU_BLANK) {
            blanks[count++] = at;
        } else {
            at.digit = sudoku_bit(cells[cell] - 1);
            toggle(&at);
        }
    }
    search(shape, cells, blanks, count, run);
    free(blanks);
}
