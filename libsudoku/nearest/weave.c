/* Builds a valid grid band by band, with no search, from 2N assignment problems.
 *
 * First each box of the band deals its digits to its columns, none to a column that has it in an
 * earlier band. Then each row takes, from every column, one of the digits dealt to it. Neither step
 * can get stuck. In the first, all digits have equally many columns left, and all columns equally
 * many digits; in the second, the same is true of what has been dealt and not yet taken. A regular
 * bipartite graph has a perfect matching. */
#include <string.h>

#include "assign.h"
#include "planner.h"

enum { MOST = SUDOKU_MAX_SEARCH_SIZE };

struct loom {
    struct planner *planner;
    struct assignment problem;
    uint64_t unused[MOST];     /* the digits that each column still needs */
    uint64_t dealt[MOST];      /* those of them that it takes in this band */
    int32_t later[MOST][MOST]; /* [column][digit]: the shares in later bands */
    int32_t here[MOST][MOST];  /* and in this band's rows that are still to be built */
    uint8_t grid[MOST * MOST];
    int kept;
};

static const int32_t *shares_at(const struct loom *loom, int row, int column)
{
    int n = loom->problem.size;
    return loom->planner->relaxation.share + (row * n + column) * n;
}

static void add_row(struct loom *loom, int32_t (*sums)[MOST], int row, int sign)
{
    for (int column = 0; column < loom->problem.size; column++) {
        const int32_t *share = shares_at(loom, row, column);
        for (int digit = 0; digit < loom->problem.size; digit++)
            sums[column][digit] += sign * share[digit];
    }
}

/* Once true it stays true, so a half-built grid is never used. */
static bool is_abandoned(struct planner *planner)
{
    return planner->kept >= 0 && work_is_over(planner);
}

static void deal_box(struct loom *loom, int top, int left)
{
    struct assignment *problem = &loom->problem;
    int n = problem->size, width = loom->planner->board.shape.box_width;
    for (int slot = 0; slot < n; slot++) {
        int column = left + slot % width;
        const int32_t *share = shares_at(loom, top + slot / width, column);
        problem->allowed[slot] = loom->unused[column];
        for (int digit = 0; digit < n; digit++)
            problem->gain[slot][digit] =
                share[digit] + loom->here[column][digit] - loom->later[column][digit];
    }
    loom->planner->steps += sudoku_nearest_assign(problem);
    for (int digit = 0; digit < n; digit++)
        loom->dealt[left + problem->slot_of[digit] % width] |= digit_set(digit);
}

static void build_row(struct loom *loom, int row)
{
    struct assignment *problem = &loom->problem;
    int n = problem->size;
    add_row(loom, loom->here, row, -1);
    for (int column = 0; column < n; column++) {
        const int32_t *share = shares_at(loom, row, column);
        problem->allowed[column] = loom->dealt[column];
        for (uint64_t rest = loom->dealt[column]; rest; rest &= rest - 1) {
            int digit = lowest_digit(rest);
            problem->gain[column][digit] = share[digit] - loom->here[column][digit];
        }
    }
    loom->planner->steps += sudoku_nearest_assign(problem);
    for (int digit = 0; digit < n; digit++) {
        int column = problem->slot_of[digit];
        loom->grid[row * n + column] = (uint8_t)(digit + 1);
        loom->kept += loom->planner->board.squares[row * n + column].clue == digit_set(digit);
        loom->dealt[column] &= ~digit_set(digit);
        loom->unused[column] &= ~digit_set(digit);
    }
}

/* The last rows of a band have little choice left, so they are those with the fewest clues. */
static void build_rows(struct loom *loom, int top)
{
    const struct board *board = &loom->planner->board;
    int n = board->shape.size, height = board->shape.box_height, clues[MOST] = {0};
    for (int i = 0; i < height * n; i++)
        clues[i / n] += board->squares[top * n + i].clue != 0;
    for (int count = n; count >= 0; count--)
        for (int row = 0; row < height; row++)
            if (clues[row] == count && !is_abandoned(loom->planner))
                build_row(loom, top + row);
}

void sudoku_nearest_weave(struct planner *planner)
{
    const struct board *board = &planner->board;
    int n = board->shape.size, height = board->shape.box_height;
    struct loom loom = {.planner = planner, .problem.size = n};
    for (int line = 0; line < n; line++) {
        loom.unused[line] = board->all_digits;
        add_row(&loom, loom.later, line, 1);
    }
    for (int top = 0; top < n && !is_abandoned(planner); top += height) {
        for (int row = top; row < top + height; row++) {
            add_row(&loom, loom.later, row, -1);
            add_row(&loom, loom.here, row, 1);
        }
        for (int left = 0; left < n && !is_abandoned(planner); left += board->shape.box_width)
            deal_box(&loom, top, left);
        build_rows(&loom, top);
        planner->steps += 8 * (uint64_t)(height * board->cells);
    }
    if (!is_abandoned(planner) && loom.kept >= planner->kept) {
        planner->kept = loom.kept;
        memcpy(planner->best, loom.grid, (size_t)board->cells);
    }
}
