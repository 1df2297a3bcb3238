/* Local search on the best grid. Two rows of a band, or two columns of a stack, fall into cycles:
 * sets of places at which both lines hold the same digits. Exchanging the lines along one cycle
 * leaves every unit valid. An exchange is made if it gains clues, and half of the time if it
 * makes no difference, since that breaks up the long cycles which block a gain. */
#include "planner.h"

/* Two lines, each given by its first cell, and the distance from one of its cells to the next. */
struct line_pair {
    int one, other, stride;
};

static int keeps(const struct planner *planner, int index, int value)
{
    return planner->board.cells[index].clue == digit_set(value - 1);
}

static void exchange_cycles(struct planner *planner, struct line_pair lines)
{
    uint8_t *grid = planner->best;
    int offset_of[SUDOKU_MAX_SEARCH_SIZE], cycle[SUDOKU_MAX_SEARCH_SIZE];
    for (int i = 0; i < planner->board.shape.size; i++)
        offset_of[grid[lines.one + i * lines.stride] - 1] = i * lines.stride;

    for (uint64_t unseen = planner->board.all_digits; unseen;) {
        int length = 0, gain = 0;
        for (int digit = lowest_digit(unseen); unseen & digit_set(digit);) {
            unseen &= ~digit_set(digit);
            cycle[length++] = offset_of[digit];
            int one = lines.one + offset_of[digit], other = lines.other + offset_of[digit];
            gain += keeps(planner, one, grid[other]) - keeps(planner, one, grid[one]) +
                    keeps(planner, other, grid[one]) - keeps(planner, other, grid[other]);
            digit = grid[other] - 1;
        }
        if (gain + sudoku_random_below(&planner->random, 2) <= 0)
            continue;
        planner->kept += gain;
        for (int i = 0; i < length; i++) {
            uint8_t held = grid[lines.one + cycle[i]];
            grid[lines.one + cycle[i]] = grid[lines.other + cycle[i]];
            grid[lines.other + cycle[i]] = held;
        }
    }
}

/* Picks two different random lines from one band or stack, which has `group` lines. Neighbouring
 * lines start `apart` cells apart. */
static struct line_pair pick_lines(struct planner *planner, int group, int apart, int stride)
{
    int first = group * sudoku_random_below(&planner->random, planner->board.shape.size / group);
    int one = sudoku_random_below(&planner->random, group);
    int other = sudoku_random_below(&planner->random, group - 1);
    other += other >= one;
    return (struct line_pair){(first + one) * apart, (first + other) * apart, stride};
}

void sudoku_nearest_local_search(struct planner *planner)
{
    struct sudoku_shape shape = planner->board.shape;
    while (!turn_is_over(planner)) {
        exchange_cycles(planner, pick_lines(planner, shape.box_height, shape.size, 1));
        exchange_cycles(planner, pick_lines(planner, shape.box_width, 1, shape.size));
        planner->steps += 32 * (uint64_t)shape.size;
    }
}
